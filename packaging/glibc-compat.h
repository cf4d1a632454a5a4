/* What perfc uses and glibc 2.28 lacks. build-tarball includes this at the end of config.h. */
#pragma once

#define PERFC_COMPAT __attribute__ ((visibility ("hidden")))

#define MADV_POPULATE_WRITE 23

struct timespec;

#define sem_clockwait perfc_compat_sem_clockwait
PERFC_COMPAT int perfc_compat_sem_clockwait (void *semaphore, int clock_id, const struct timespec *deadline);

/* The shim defines it. */
int execveat (int fd, const char *path, char *const argv[], char *const envp[], int flags);

#define gettid perfc_compat_gettid
PERFC_COMPAT int perfc_compat_gettid (void);

#define sigabbrev_np perfc_compat_sigabbrev_np
PERFC_COMPAT const char *perfc_compat_sigabbrev_np (int number);

#define closefrom perfc_compat_closefrom
PERFC_COMPAT void perfc_compat_closefrom (int lowest_fd);

#define posix_spawn_file_actions_addclosefrom_np perfc_compat_addclosefrom
PERFC_COMPAT int perfc_compat_addclosefrom (void *actions, int lowest_fd);
