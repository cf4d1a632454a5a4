/* main-host ARGUMENT...: calls mono_main. With OWN_HOOK set, it first installs a hook for unhandled exceptions.
 */
#include <mono/jit/jit.h>
#include <mono/metadata/exception.h>
#include <stdlib.h>

int mono_main (int argc, char *argv[]);

static void
on_unhandled_exception (MonoObject *, void *)
{
    exit (42);
}

int
main (int argc, char **argv)
{
    if (getenv ("OWN_HOOK"))
        mono_install_unhandled_exception_hook (on_unhandled_exception, nullptr);
    return mono_main (argc, argv);
}
