/* The part of a remote call that depends on the architecture: registers, the calling convention and the
 * kernel's signal frame. */
#pragma once

#include <signal.h>
#include <sys/user.h>

#include "counters/base/basics.h"

typedef struct {
    struct user_regs_struct general;
#ifdef __aarch64__
    struct user_fpsimd_struct floating_point;
#else
    struct user_fpregs_struct floating_point;
#endif
    uint64_t signal_mask;
} PerfcRegisters;

/* A thread's position in a system call. */
typedef struct {
    int64_t number; /* -1 if the thread is in none */
    uint64_t second_argument;
    uint64_t stack_pointer;
} PerfcSystemCall;

constexpr size_t PERFC_SIGNAL_FRAME_SIZE = 5120;
constexpr size_t PERFC_SIGNAL_FRAME_ALIGNMENT = 64;

typedef struct {
    alignas (PERFC_SIGNAL_FRAME_ALIGNMENT) unsigned char bytes[PERFC_SIGNAL_FRAME_SIZE];
} PerfcSignalFrame;

/* The instructions that call rt_sigreturn, and the start of the name of a file or mapping that has them. */
extern const unsigned char perfc_sigreturn_code[];
extern const size_t perfc_sigreturn_code_size;
extern const char perfc_sigreturn_image_prefix[];

/* The system call that the ptrace stop interrupted, if the kernel would restart it. */
PerfcSystemCall perfc_arch_get_system_call (const PerfcRegisters *registers, int memory_fd);

/* Fills @frame, which will be at @frame_address, so that rt_sigreturn restores @registers and repeats the
 * system call. Then changes @registers to call @function, which returns to @sigreturn_address. */
void perfc_arch_prepare_call (PerfcRegisters *registers, PerfcSignalFrame *frame, uint64_t frame_address,
                              uint64_t sigreturn_address, uint64_t function, const uint64_t arguments[2]);
