/* host PREFIX ASSEMBLY STEP...: embeds the Mono of PREFIX, and does each step in turn. It is linked with one of
 * the steps-*.c files. */
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/mono-config.h>
#include <mono/metadata/mono-gc.h>
#include <mono/metadata/profiler.h>
#include <mono/metadata/threads.h>
#include <mono/utils/mono-logger.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "steps.h"

static MonoDomain *domain;
static char *assembly_path;

void
run_guest (const char *mode)
{
    char *arguments[] = { assembly_path, (char *) mode };
    mono_jit_exec (domain, mono_domain_assembly_open (domain, assembly_path), 2, arguments);
}

static void *
visit (void *unused)
{
    for (int visits = 0; visits < 3; visits++) {
        MonoThread *thread = mono_thread_attach (domain);
        for (int i = 0; i < 1000; i++)
            mono_array_new (domain, mono_get_byte_class (), 1000 - 32);
        mono_thread_detach (thread);
    }
    return unused;
}

static void *
load (void *description)
{
    mono_profiler_load (description);
    return nullptr;
}

static void
on_thread (void *(*work) (void *), void *data)
{
    pthread_t thread;
    pthread_create (&thread, nullptr, work, data);
    pthread_join (thread, nullptr);
}

static void
on_log (const char *log_domain, const char *level, const char *message, mono_bool fatal, void *data)
{
    (void) log_domain, (void) level, (void) fatal, (void) data;
    printf ("host log: %s\n", message);
    pass_log (message);
}

static void
print_signals (void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction (number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL)
            printf ("signal %d is %s\n", number, action.sa_handler == SIG_IGN ? "ignored" : "handled");
    }
}

static void
exit_in_handler (int number)
{
    exit (number); /* NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): hosts such as uWSGI do so */
}

/* Ends the process from a signal handler, often while this thread holds the lock of its arena in malloc. */
static void
exit_on_alarm (void)
{
    signal (SIGALRM, exit_in_handler);
    ualarm (2000, 0);
    for (;;) {
        void *volatile block = malloc (1 << 16); /* too large for the cache that takes no lock */
        free (block);
    }
}

/* The child goes on with the next step; the parent skips to the one after "parent". */
static char **
split (char **step)
{
    fflush (stdout);
    pid_t child = fork ();
    if (child == 0)
        return step;
    int status;
    waitpid (child, &status, 0);
    printf ("child_status=%d\n", status);
    while (strcmp (*step, "parent") != 0)
        step++;
    return step;
}

static void
start_runtime (const char *prefix, int with_version)
{
    char lib[4096], etc[4096];
    snprintf (lib, sizeof lib, "%s/lib", prefix);
    snprintf (etc, sizeof etc, "%s/etc", strcmp (prefix, "/usr") == 0 ? "" : prefix);
    mono_set_dirs (lib, etc);
    mono_config_parse (nullptr);
    domain = with_version ? mono_jit_init_version ("host", "v4.0.30319") : mono_jit_init ("host");
}

int
main (int argc, char **argv)
{
    assembly_path = argv[2];
    for (char **step = argv + 3; step < argv + argc; step++) {
        char *value = strchr (*step, '=');
        if (value)
            *value++ = '\0';
        if (IS (*step, "load"))
            load (value);
        else if (IS (*step, "load-on-thread"))
            on_thread (load, value);
        else if (IS (*step, "init"))
            start_runtime (argv[1], value != nullptr);
        else if (IS (*step, "run"))
            run_guest (value ? value : "return");
        else if (IS (*step, "visit"))
            on_thread (visit, nullptr);
        else if (IS (*step, "collect"))
            mono_gc_collect (mono_gc_max_generation ());
        else if (IS (*step, "handler")) {
            mono_trace_set_level_string ("debug");
            mono_trace_set_mask_string ("gc");
            mono_trace_set_log_handler (on_log, nullptr);
        } else if (IS (*step, "signals"))
            print_signals ();
        else if (IS (*step, "fork"))
            step = split (step);
        else if (IS (*step, "cleanup"))
            mono_jit_cleanup (domain);
        else if (IS (*step, "exit-on-alarm"))
            exit_on_alarm ();
        else if (IS (*step, "exit"))
            exit (value ? (int) strtol (value, nullptr, 10) : 0);
        else if (!extra_step (*step))
            return 99;
    }
    return 0;
}
