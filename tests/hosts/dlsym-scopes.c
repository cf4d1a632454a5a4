/* Prints the results of lookups that depend on the caller of dlsym. It is built as an executable, and with
 * -shared as the library that the executable's first argument names, which is opened with RTLD_LOCAL. */
#include <dlfcn.h>
#include <stdio.h>

static void
print_lookup (const char *scope, void *handle, const char *name)
{
    Dl_info image = {};
    void *address = dlsym (handle, name);
    bool failed = dlerror () != nullptr;
    dladdr (address, &image);
    printf ("%s %s: %s, error=%d\n", scope, name, address ? image.dli_fname : "none", failed);
}

void print_lookups (void);

void
print_lookups (void)
{
    static const char *const names[] = { "print_lookups", "puts", "missing", "mono_jit_init", "mono_main" };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        print_lookup ("default", RTLD_DEFAULT, names[i]);
        print_lookup ("next", RTLD_NEXT, names[i]);
        print_lookup ("program", dlopen (nullptr, RTLD_NOW), names[i]);
    }
    print_lookup ("libc", dlopen ("libc.so.6", RTLD_NOW), "execve");
}

int
main (int, char **argv)
{
    print_lookups ();
    void (*print_in_library) (void) = dlsym (dlopen (argv[1], RTLD_NOW | RTLD_LOCAL), "print_lookups");
    print_in_library ();
}
