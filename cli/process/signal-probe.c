#include "cli/process/signal-probe.h"

#include <unistd.h>

int
main (void)
{
    for (char request; read (STDIN_FILENO, &request, sizeof request) > 0;) {
        PerfcSignalCounts reply = {};
        for (siginfo_t info; perfc_dequeue_signal (&info);)
            if (info.si_code !=
                SI_QUEUE) /* sigqueue cannot address a group; perfc resumes the helper with it. */
                reply.counts[info.si_signo]++;
        if (write (STDIN_FILENO, &reply, sizeof reply) != sizeof reply)
            return 1;
    }
    return 0;
}
