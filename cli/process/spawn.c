/* g_spawn resets ignored signals, which undoes nohup; posix_spawn cannot ignore SIGCHLD or run a script without
 * "#!". */
#include "cli/process/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shells treat a file as binary if its first line contains a NUL. */
static bool
is_binary_file (const char *path)
{
    char start[128];
    int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t length = read (fd, start, sizeof start);
    close (fd);
    const char *nul = length > 0 ? memchr (start, '\0', (size_t) length) : nullptr;
    return nul && !memchr (start, '\n', (size_t) (nul - start));
}

static bool
redirect_streams (int output_fd)
{
    if (dup2 (output_fd, STDOUT_FILENO) < 0 || dup2 (output_fd, STDERR_FILENO) < 0)
        return false;
    fcntl (STDOUT_FILENO, F_SETFD, 0); /* dup2 keeps FD_CLOEXEC if both descriptors are equal. */
    fcntl (STDERR_FILENO, F_SETFD, 0);
    close (STDIN_FILENO);
    return open ("/dev/null", O_RDONLY) == STDIN_FILENO;
}

/* In the child. Returns only on failure, with errno set. */
static void
exec_command (char **command, const PerfcSpawnOptions *options)
{
    if (options->output_fd >= 0 && !redirect_streams (options->output_fd))
        return;
    g_autofree char *path = g_find_program_in_path (command[0]);
    bool is_binary = path && is_binary_file (path);
    if (options->ignores_sigchld)
        signal (SIGCHLD, SIG_IGN);
    sigprocmask (SIG_SETMASK, &options->signal_mask, nullptr);
    if (is_binary) /* On ENOEXEC, execvpe would pass it to /bin/sh too. */
        execve (strchr (command[0], '/') ? command[0] : path, command, options->environment);
    else
        execvpe (command[0], command, options->environment);
}

int
perfc_spawn_command (char **command, const PerfcSpawnOptions *options, pid_t *pid)
{
    int error_pipe[2], cause = 0;
    if (pipe2 (error_pipe, O_CLOEXEC) != 0)
        return errno;
    *pid = fork ();
    if (*pid == 0) {
        exec_command (command, options);
        cause = errno;
        _exit (write (error_pipe[1], &cause, sizeof cause) == sizeof cause ? EXIT_FAILURE : cause);
    }
    cause = *pid < 0 ? errno : 0;
    close (error_pipe[1]);
    if (*pid > 0 && TEMP_FAILURE_RETRY (read (error_pipe[0], &cause, sizeof cause)) > 0)
        waitpid (*pid, nullptr, 0);
    close (error_pipe[0]);
    return cause;
}
