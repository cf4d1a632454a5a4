/* What /proc says of a thread of this process. Each is false if that cannot be read. */
#pragma once

#include <pthread.h>
#include <sys/types.h>

/* On a processor, or ready for one. */
bool perfc_task_is_runnable (pid_t thread_id);

/* Runnable on the processor that the caller is running on. The thread must not end meanwhile. */
bool perfc_task_is_waiting_for_this_processor (pid_t thread_id, pthread_t handle);

/* For a thread that waits for the caller's processor: it was the caller that preempted it, and not some other
 * thread earlier. This one is true if the kernel does not say. */
bool perfc_task_ran_just_before_caller (pid_t thread_id);

/* In an interruptible sleep. This one also takes the id of a child process. */
bool perfc_task_is_sleeping (pid_t id);

/* A signal for this thread has not been delivered, as when it blocks the signal. */
bool perfc_task_has_pending_signal (pid_t thread_id);

/* Asleep on a futex, with a timeout. */
bool perfc_task_is_in_timed_wait (pid_t thread_id);
