/* The registers of a signal context, on each supported architecture. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#ifdef __x86_64__
#define PERFC_REGISTERS(machine) ((uintptr_t *) (machine)->gregs)
constexpr int PERFC_N_REGISTERS = REG_RIP + 1;
constexpr int PERFC_REGISTER_IP = REG_RIP;
constexpr int PERFC_REGISTER_SP = REG_RSP;
constexpr uintptr_t PERFC_RED_ZONE_SIZE = 128;
#define PERFC_BLANK_CONTEXT                                                                                    \
    {                                                                                                          \
    }
#elifdef __aarch64__
/* x0 to x30, then sp and pc. */
#define PERFC_REGISTERS(machine) ((uintptr_t *) ((uintptr_t) (machine) + offsetof (mcontext_t, regs)))
constexpr int PERFC_N_REGISTERS = 33;
constexpr int PERFC_REGISTER_IP = 32;
constexpr int PERFC_REGISTER_SP = 31;
constexpr uintptr_t PERFC_RED_ZONE_SIZE = 0;
/* Mono aborts unless a context's first record starts with FPSIMD_MAGIC. */
#define PERFC_BLANK_CONTEXT { .uc_mcontext.__reserved = { 0x01, 0x80, 0x50, 0x46 } }
#else
#error "perfc supports x86-64 and aarch64"
#endif

/* For registers in a managed method. Mono's unwind information on aarch64 omits the epilogue, so a walk from a
 * ret instruction would skip the caller. The frame is popped there, just as it is before the first instruction.
 */
static inline bool
perfc_registers_need_entry_unwind ([[maybe_unused]] const uintptr_t registers[PERFC_N_REGISTERS])
{
#ifdef __aarch64__
    constexpr uint32_t RET_INSTRUCTION = 0xd65f03c0;
    return *(const uint32_t *) registers[PERFC_REGISTER_IP] == RET_INSTRUCTION;
#else
    return false;
#endif
}

/* Sets the registers to those of the caller, for code that has no frame of its own. */
static inline void
perfc_registers_leave_frameless_code (uintptr_t registers[PERFC_N_REGISTERS])
{
#ifdef __x86_64__
    registers[PERFC_REGISTER_IP] = *(const uintptr_t *) registers[PERFC_REGISTER_SP] - 1;
    registers[PERFC_REGISTER_SP] += sizeof (uintptr_t);
#else
    constexpr int LINK_REGISTER = 30;
    registers[PERFC_REGISTER_IP] = registers[LINK_REGISTER] - 1;
#endif
}
