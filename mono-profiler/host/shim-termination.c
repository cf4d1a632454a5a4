/* Overrides _exit and the exec family, which run no exit handler, and notifies the module of them. In a process
 * without the module, each function only calls the next definition. */
#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counters/segment/shim.h"
#include "mono-profiler/host/shim.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X (_exit) X (_Exit) X (execve) X (execv) X (execvp) X (execvpe) X (fexecve) X (execveat) \
    X (execl) X (execlp) X (execle)
/* clang-format on */

#define DECLARE_INDEX(name) INDEX_##name,
enum {
    FUNCTIONS (DECLARE_INDEX) N_FUNCTIONS
};

#define DECLARE_NAME(name) #name,
static const char *const function_names[N_FUNCTIONS] = { FUNCTIONS (DECLARE_NAME) };

static const PerfcShimCallbacks *_Atomic module_callbacks;

static void *
get_next_definition (int index)
{
    static void *_Atomic addresses[N_FUNCTIONS];
    if (!addresses[index])
        addresses[index] = perfc_shim_find_symbol (RTLD_NEXT, function_names[index]);
    return addresses[index];
}

#define NEXT(name) ((typeof (&(name))) get_next_definition (INDEX_##name))

/* dlsym is unsafe in a signal handler and after a fork, where these functions are often called. */
[[gnu::constructor]] static void
resolve_definitions (void)
{
    for (int index = 0; index < N_FUNCTIONS; index++)
        get_next_definition (index);
}

EXPORTED void
perfc_shim_set_callbacks (const PerfcShimCallbacks *callbacks)
{
    module_callbacks = callbacks;
}

[[noreturn]] static void
exit_immediately (int status, const void *caller)
{
    if (module_callbacks)
        module_callbacks->before_exit (status, caller);
    NEXT (_exit) (status);
    __builtin_unreachable ();
}

EXPORTED void
_exit (int status)
{
    exit_immediately (status, __builtin_return_address (0));
}

EXPORTED void
_Exit (int status)
{
    exit_immediately (status, __builtin_return_address (0));
}

static void
notify_exec (void)
{
    if (module_callbacks)
        module_callbacks->before_exec ();
}

static int
notify_failed_exec (int result)
{
    int cause = errno;
    if (module_callbacks)
        module_callbacks->after_failed_exec ();
    errno = cause;
    return result;
}

#define CALL_EXEC(name, ...) (notify_exec (), notify_failed_exec (NEXT (name) (__VA_ARGS__)))

EXPORTED int
execve (const char *path, char *const argv[], char *const envp[])
{
    return CALL_EXEC (execve, path, argv, envp);
}

EXPORTED int
execv (const char *path, char *const argv[])
{
    return CALL_EXEC (execv, path, argv);
}

EXPORTED int
execvp (const char *file, char *const argv[])
{
    return CALL_EXEC (execvp, file, argv);
}

EXPORTED int
execvpe (const char *file, char *const argv[], char *const envp[])
{
    return CALL_EXEC (execvpe, file, argv, envp);
}

EXPORTED int
fexecve (int fd, char *const argv[], char *const envp[])
{
    return CALL_EXEC (fexecve, fd, argv, envp);
}

EXPORTED int
execveat (int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
    if (!NEXT (execveat)) { /* before glibc 2.34 */
        errno = ENOSYS;
        return -1;
    }
    return CALL_EXEC (execveat, fd, path, argv, envp, flags);
}

/* Implements the variadic function @index. The vector is on the stack, because malloc is unsafe after vfork. */
static int
exec_argument_list (int index, const char *path, const char *first, va_list rest)
{
    va_list copy;
    va_copy (copy, rest); /* NOLINT(clang-analyzer-security.VAList): each caller has called va_start */
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg (copy, const char *))
        count++;
    va_end (copy);
    char **argv = alloca ((count + 1) * sizeof *argv);
    argv[0] = (char *) first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg (rest, char *);
    if (index == INDEX_execlp)
        return CALL_EXEC (execvp, path, argv);
    return CALL_EXEC (execve, path, argv, index == INDEX_execle ? va_arg (rest, char **) : environ);
}

#define DEFINE_VARIADIC_EXEC(name)                                                                             \
    EXPORTED int name (const char *path, const char *arg, ...)                                                 \
    {                                                                                                          \
        va_list rest;                                                                                          \
        va_start (rest, arg);                                                                                  \
        int result = exec_argument_list (INDEX_##name, path, arg, rest);                                       \
        va_end (rest);                                                                                         \
        return result;                                                                                         \
    }

DEFINE_VARIADIC_EXEC (execl)
DEFINE_VARIADIC_EXEC (execlp)
DEFINE_VARIADIC_EXEC (execle)

/* N_FUNCTIONS if @name is not overridden. */
static int
find_function (const char *name)
{
    int index = 0;
    while (index < N_FUNCTIONS && strcmp (name, function_names[index]) != 0)
        index++;
    return index;
}

bool
perfc_shim_is_termination_function (const char *name)
{
    return module_callbacks && find_function (name) != N_FUNCTIONS;
}

void *
perfc_shim_wrap_termination_function (const char *name, const void *address)
{
#define DECLARE_ADDRESS(name) (void *) (name),
    static void *const wrappers[N_FUNCTIONS] = { FUNCTIONS (DECLARE_ADDRESS) };
    int index = find_function (name);
    return index != N_FUNCTIONS && address == get_next_definition (index) ? wrappers[index] : nullptr;
}
