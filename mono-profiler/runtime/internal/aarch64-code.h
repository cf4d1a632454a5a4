/* Matches and decodes the few aarch64 instructions that locate a variable of Mono's. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* An instruction, and the bits of it that may differ. */
typedef struct {
    uint32_t bits, ignored_bits;
} PerfcInstructionPattern;

constexpr uint32_t PERFC_INSTRUCTION_BTI_C = 0xd503245f;

/* The immediate operands: of adrp; of add, ldr and str; and of a conditional branch. */
constexpr uint32_t PERFC_ANY_PAGE = 0x60ffffe0;
constexpr uint32_t PERFC_ANY_OFFSET = 0x003ffc00;
constexpr uint32_t PERFC_ANY_TARGET = 0x00ffffe0;

static inline bool
perfc_instruction_matches (uint32_t instruction, PerfcInstructionPattern pattern)
{
    return (instruction & ~pattern.ignored_bits) == pattern.bits;
}

/* The address that the adrp at @instruction computes. Its pages have 4 KiB, whatever the kernel's size. */
static inline uintptr_t
perfc_instruction_decode_page (const uint32_t *instruction)
{
    constexpr uintptr_t ADRP_PAGE_SIZE = 4096;
    constexpr uintptr_t SIGN_BIT = 1 << 20;
    uintptr_t immediate = (*instruction & PERFC_ANY_TARGET) >> 3 | (*instruction >> 29 & 3);
    return ((uintptr_t) instruction / ADRP_PAGE_SIZE + (immediate ^ SIGN_BIT) - SIGN_BIT) * ADRP_PAGE_SIZE;
}

/* The byte offset in an ldr or str. The top two bits give the operand's size, which scales it. */
static inline size_t
perfc_instruction_decode_offset (uint32_t instruction)
{
    return (size_t) (instruction & PERFC_ANY_OFFSET) >> 10 << (instruction >> 30);
}
