/* heap-host PREFIX MODE: a host that loads perfc and prints "ready". At the end of stdin it prints how many
 * SIGCHLD it got, and whether wait sees a child. MODE is what its second, attached thread does:
 *
 *   none     there is no such thread
 *   idle     sleeps in C
 *   frames   sleeps in C, and calls managed code in between
 *   no-fork  as none, but clone fails with EAGAIN unless it creates a thread */
#include <errno.h>
#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/mono-config.h>
#include <mono/metadata/profiler.h>
#include <mono/metadata/threads.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t signal_count;
static sem_t attached;

static void
count_signal ([[maybe_unused]] int number)
{
    signal_count++;
}

static void
forbid_fork (void)
{
    struct sock_filter instructions[] = {
        BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
        BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
        BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, args)),
        BPF_JUMP (BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 1, 0),
        BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EAGAIN),
        BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
           &(struct sock_fprog){ sizeof instructions / sizeof *instructions, instructions });
}

static void *
run_thread (void *mode)
{
    mono_thread_attach (mono_get_root_domain ());
    prctl (PR_SET_NAME, "renderer");
    MonoMethod *method = mono_class_get_method_from_name (
        mono_class_from_name (mono_get_corlib (), "System", "Environment"), "get_NewLine", 0);
    sem_post (&attached);
    for (;;) {
        usleep (16'000);
        if (strcmp (mode, "frames") == 0)
            mono_runtime_invoke (method, nullptr, nullptr, nullptr);
    }
}

int
main ([[maybe_unused]] int argc, char **argv)
{
    char lib[4096], etc[4096];
    snprintf (lib, sizeof lib, "%s/lib", argv[1]);
    snprintf (etc, sizeof etc, "%s/etc", strcmp (argv[1], "/usr") == 0 ? "" : argv[1]);
    if (strcmp (argv[2], "no-fork") == 0)
        forbid_fork ();
    mono_set_dirs (lib, etc);
    mono_config_parse (nullptr);
    mono_profiler_load ("perfc:quiet");
    mono_jit_init ("host");
    signal (SIGCHLD, count_signal);
    if (strcmp (argv[2], "idle") == 0 || strcmp (argv[2], "frames") == 0) {
        pthread_t thread;
        sem_init (&attached, 0, 0);
        pthread_create (&thread, nullptr, run_thread, argv[2]);
        sem_wait (&attached);
    }
    puts ("ready");
    fflush (stdout);

    int children_seen = 0;
    struct pollfd input = { STDIN_FILENO, POLLIN };
    while (poll (&input, 1, 1) <= 0)
        children_seen += waitpid (-1, nullptr, WNOHANG) >= 0;
    printf ("signals=%d\nchildren=%d\n", signal_count, children_seen);
    fflush (stdout);
    _exit (0);
}
