/* dlopen-host LIBRARY global|local init|main ASSEMBLY [ARGUMENT...]: finds Mono with dlopen and dlsym. */
#include <dlfcn.h>
#include <string.h>

int
main (int argc, char **argv)
{
    void *runtime = dlopen (argv[1], RTLD_NOW | (strcmp (argv[2], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL));
    if (strcmp (argv[3], "main") == 0) {
        int (*run_main) (int, char **) = dlsym (runtime, "mono_main");
        return run_main (argc - 3, argv + 3);
    }
    void (*parse_config) (const char *) = dlsym (runtime, "mono_config_parse");
    void *(*init_runtime) (const char *, const char *) = dlsym (runtime, "mono_jit_init_version");
    void *(*open_assembly) (void *, const char *) = dlsym (runtime, "mono_domain_assembly_open");
    int (*run_assembly) (void *, void *, int, char **) = dlsym (runtime, "mono_jit_exec");
    parse_config (nullptr);
    void *domain = init_runtime ("host", "v4.0.30319");
    return run_assembly (domain, open_assembly (domain, argv[4]), argc - 4, argv + 4);
}
