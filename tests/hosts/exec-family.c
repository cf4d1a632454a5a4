/* exec-family FUNCTION: replaces itself with a shell that prints its argument and $VALUE. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define ARGUMENTS "sh", "-c", "echo $0 $VALUE", "argument", (char *) nullptr
#define CALL_IF_NAMED(function, ...) (strcmp (argv[1], #function) == 0 ? function (__VA_ARGS__) : 0)

int
main (int, char **argv)
{
    char *arguments[] = { ARGUMENTS }, *environment[] = { "VALUE=explicit", nullptr };
    CALL_IF_NAMED (execl, "/bin/sh", ARGUMENTS);
    CALL_IF_NAMED (execlp, "sh", ARGUMENTS);
    CALL_IF_NAMED (execle, "/bin/sh", ARGUMENTS, environment);
    CALL_IF_NAMED (execv, "/bin/sh", arguments);
    CALL_IF_NAMED (execvp, "sh", arguments);
    CALL_IF_NAMED (execve, "/bin/sh", arguments, environment);
    CALL_IF_NAMED (execvpe, "sh", arguments, environment);
    CALL_IF_NAMED (execveat, AT_FDCWD, "/bin/sh", arguments, environment, 0);
    CALL_IF_NAMED (fexecve, open ("/bin/sh", O_RDONLY), arguments, environment);
    _exit (1);
}
