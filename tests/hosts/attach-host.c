/* attach-host LIBRARY PREFIX ASSEMBLY ARGUMENT...: opens Mono with RTLD_LOCAL and runs the assembly. On
 * SIGUSR1, it loads the module with mono_profiler_load. */
#include <dlfcn.h>
#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/mono-config.h>
#include <mono/metadata/profiler.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static void *library;
static sigset_t load_signal;

#define CALL_MONO(name, ...) ((typeof (&name)) dlsym (library, #name)) (__VA_ARGS__)

static void *
load_on_signal (void *)
{
    int number;
    sigwait (&load_signal, &number);
    CALL_MONO (mono_profiler_load, "perfc:quiet");
    puts ("loaded");
    fflush (stdout);
    return nullptr;
}

int
main (int argc, char **argv)
{
    char library_directory[4096], config_directory[4096];
    snprintf (library_directory, sizeof library_directory, "%s/lib", argv[2]);
    snprintf (config_directory, sizeof config_directory, "%s/etc",
              strcmp (argv[2], "/usr") == 0 ? "" : argv[2]);
    sigaddset (&load_signal, SIGUSR1);
    pthread_sigmask (SIG_BLOCK, &load_signal, nullptr);
    pthread_t thread;
    pthread_create (&thread, nullptr, load_on_signal, nullptr);

    library = dlopen (argv[1], RTLD_NOW | RTLD_LOCAL);
    CALL_MONO (mono_set_dirs, library_directory, config_directory);
    CALL_MONO (mono_config_parse, nullptr);
    MonoDomain *domain = CALL_MONO (mono_jit_init, "host");
    return CALL_MONO (mono_jit_exec, domain, CALL_MONO (mono_domain_assembly_open, domain, argv[3]), argc - 3,
                      argv + 3);
}
