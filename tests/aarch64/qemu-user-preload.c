/* Preloaded under qemu-user, to substitute two system calls that it lacks. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef long (*Syscall) (long number, ...);

long substitute_syscall (long number, long first, long second, long third, long fourth, long fifth,
                         long sixth) __asm__ ("syscall");

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

/* Only the form that the module uses: one range of the calling process. */
ssize_t
process_vm_readv (pid_t, const struct iovec *local, unsigned long, const struct iovec *remote, unsigned long,
                  unsigned long)
{
    int fd = open ("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    ssize_t size = pread (fd, local->iov_base, local->iov_len, (off_t) remote->iov_base);
    close (fd);
    return size;
}

/* qemu-user refuses a clone with no exit signal, which a heap snapshot uses. On aarch64, variadic arguments are
 * passed as named ones are. */
long
substitute_syscall (long number, long first, long second, long third, long fourth, long fifth, long sixth)
{
    static _Atomic Syscall next_syscall;
    if (!next_syscall)
        next_syscall = (Syscall) dlsym (RTLD_NEXT, "syscall");
    if (number == SYS_clone && (int) first == 0)
        first = SIGCHLD;
    return next_syscall (number, first, second, third, fourth, fifth, sixth);
}

/* With SIGCHLD as its exit signal, that child no longer matches __WCLONE. */
pid_t
waitpid (pid_t pid, int *status, int options)
{
    return wait4 (pid, status, options & (int) ~__WCLONE, nullptr);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
