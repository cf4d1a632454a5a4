/* mono_free_method raises method_free, then returns early if the list of profiler handles is not empty. This
 * file enters the function just after that test, so that Mono's own clean-up runs under Mono's own locks. It
 * writes neither code nor data of Mono's, and the outer call does not use the method again.
 *
 * To support another compiler or architecture, add its machine code, a decoder and a thunk to `prologues`. */
#include "mono-profiler/runtime/internal/free-method.h"

#include <string.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/aarch64-code.h"

/* The start of Mono's struct _MonoProfilerDesc. */
typedef struct ProfilerHandle {
    const struct ProfilerHandle *next;
    const MonoProfiler *profiler;
} ProfilerHandle;

/* The start of Mono's MonoProfilerState. */
typedef struct {
    int32_t startup_done;
    const ProfilerHandle *handles;
} ProfilerState;

typedef struct {
    const ProfilerState *state;
    const int32_t *callback_count; /* of method_free, inside *state */
    const void *resume_address;    /* the instruction after the test of state->handles */
} Operands;

/* Builds the stack frame and registers that mono_free_method has at @resume_address, and jumps there. */
typedef void (*Thunk) (MonoMethod *method, const void *resume_address, const ProfilerState *state);

#ifdef __aarch64__
typedef uint32_t CodeUnit;
typedef PerfcInstructionPattern PatternUnit;
#define UNIT_MATCHES(unit, pattern) perfc_instruction_matches (unit, pattern)
#else
typedef uint8_t CodeUnit;
typedef int16_t PatternUnit; /* a byte, or ANY_BYTE */
#define ANY_BYTE (-1)
#define UNIT_MATCHES(unit, pattern) ((pattern) == ANY_BYTE || (pattern) == (unit))
#endif

typedef struct {
    const PatternUnit *pattern; /* null in the last row */
    size_t length;
    Operands (*decode_operands) (const CodeUnit *pattern_end);
    Thunk thunk;
} Prologue;

#define PATTERN(...)                                                                                           \
    (const PatternUnit[]){ __VA_ARGS__ }, sizeof ((PatternUnit[]){ __VA_ARGS__ }) / sizeof (PatternUnit)

#if defined(__x86_64__) && defined(__LP64__)

#define ANY_INT32 ANY_BYTE, ANY_BYTE, ANY_BYTE, ANY_BYTE
#define ENDBR64 0xf3, 0x0f, 0x1e, 0xfa
/* What GCC emits at -O2. Each comment starts with the instruction's offset from the end of the pattern. */
/* clang-format off */
#define X86_64_GCC_CODE \
    0x48, 0x85, 0xff,             /* -59  test %rdi, %rdi */ \
    0x0f, 0x84, ANY_INT32,        /* -56  je   return */ \
    0x55, 0x53,                   /* -50  push %rbp; push %rbx */ \
    0x48, 0x89, 0xfb,             /* -48  mov  %rdi, %rbx */ \
    0x48, 0x83, 0xec, 0x08,       /* -45  sub  $8, %rsp */ \
    0x48, 0x8d, 0x2d, ANY_INT32,  /* -41  lea  mono_profiler_state(%rip), %rbp */ \
    0x8b, 0x85, ANY_INT32,        /* -34  mov  method_free_count(%rbp), %eax */ \
    0x85, 0xc0,                   /* -28  test %eax, %eax */ \
    0x0f, 0x85, ANY_INT32,        /* -26  jne  raise_event */ \
    0x48, 0x83, 0x7d, 0x08, 0x00, /* -20  cmpq $0, 8(%rbp) */ \
    0x75, 0x06,                   /* -15  jne  epilogue */ \
    0xf6, 0x43, 0x21, 0x02,       /* -13  testb $2, 0x21(%rbx): method->dynamic */ \
    0x75, ANY_BYTE,               /*  -9  jne  clean_up */ \
    0x48, 0x83, 0xc4, 0x08,       /*  -7  epilogue: add $8, %rsp */ \
    0x5b, 0x5d, 0xc3              /*  -3  pop %rbx; pop %rbp; ret */
/* clang-format on */

static int32_t
read_int32 (const uint8_t *address)
{
    int32_t value;
    memcpy (&value, address, sizeof value);
    return value;
}

static Operands
decode_x86_64_gcc (const uint8_t *pattern_end)
{
    const uint8_t *state = pattern_end - 34 + read_int32 (pattern_end - 38);
    return (Operands){ (const void *) state, (const void *) (state + read_int32 (pattern_end - 32)),
                       pattern_end - 13 };
}

[[gnu::naked]] static void
resume_x86_64_gcc (MonoMethod *, const void *, const ProfilerState *)
{
    __asm__ ("push %rbp; push %rbx; mov %rdi, %rbx; sub $8, %rsp; mov %rdx, %rbp; notrack jmp *%rsi");
}

#elifdef __aarch64__

/* What GCC emits at -O2. Each comment starts with the instruction's index from the end of the pattern. */
/* clang-format off */
#define AARCH64_NULL_TEST { 0xb4000000, PERFC_ANY_TARGET } /* cbz x0, return */
#define AARCH64_PACIASP { 0xd503233f }
#define AARCH64_GCC_CODE \
    { 0xa9be7bfd },                   /* -11  stp  x29, x30, [sp, #-32]! */ \
    { 0x910003fd },                   /* -10  mov  x29, sp */ \
    { 0xa90153f3 },                   /*  -9  stp  x19, x20, [sp, #16] */ \
    { 0xaa0003f3 },                   /*  -8  mov  x19, x0 */ \
    { 0x90000014, PERFC_ANY_PAGE },   /*  -7  adrp x20, :got:mono_profiler_state */ \
    { 0xf9400294, PERFC_ANY_OFFSET }, /*  -6  ldr  x20, [x20, :got_lo12:mono_profiler_state] */ \
    { 0xb9400281, PERFC_ANY_OFFSET }, /*  -5  ldr  w1, [x20, method_free_count] */ \
    { 0x35000001, PERFC_ANY_TARGET }, /*  -4  cbnz w1, raise_event */ \
    { 0xf9400680 },                   /*  -3  ldr  x0, [x20, #8] */ \
    { 0xb5000000, PERFC_ANY_TARGET }, /*  -2  cbnz x0, epilogue */ \
    { 0xf9401260 }                    /*  -1  ldr  x0, [x19, #32]: method->dynamic */
/* clang-format on */

static Operands
decode_aarch64_gcc (const uint32_t *pattern_end)
{
    const char *state = *(const char *const *) (perfc_instruction_decode_page (pattern_end - 7) +
                                                perfc_instruction_decode_offset (pattern_end[-6]));
    return (Operands){ (const void *) state,
                       (const void *) (state + perfc_instruction_decode_offset (pattern_end[-5])),
                       pattern_end - 1 };
}

/* GCC has no naked functions on aarch64. The second thunk is for a build that signs its return address. Both
 * jump with ret, since branch target identification would fault on a br into the middle of a function. */
[[gnu::visibility ("hidden")]] extern typeof (*(Thunk) nullptr) perfc_resume_aarch64_gcc,
    perfc_resume_aarch64_gcc_signed;
__asm__ (".pushsection .text; .balign 4\n"
         "perfc_resume_aarch64_gcc_signed: paciasp\n"
         "perfc_resume_aarch64_gcc: bti c\n"
         "stp x29, x30, [sp, #-32]!; mov x29, sp; stp x19, x20, [sp, #16]; mov x19, x0; mov x20, x2; ret x1\n"
         ".globl perfc_resume_aarch64_gcc, perfc_resume_aarch64_gcc_signed\n"
         ".popsection");

#endif

static const Prologue prologues[] = {
#if defined(__x86_64__) && defined(__LP64__)
    { PATTERN (X86_64_GCC_CODE), decode_x86_64_gcc, resume_x86_64_gcc },
    { PATTERN (ENDBR64, X86_64_GCC_CODE), decode_x86_64_gcc, resume_x86_64_gcc },
#elifdef __aarch64__
    { PATTERN (AARCH64_NULL_TEST, AARCH64_GCC_CODE), decode_aarch64_gcc, perfc_resume_aarch64_gcc },
    { PATTERN ({ PERFC_INSTRUCTION_BTI_C }, AARCH64_NULL_TEST, AARCH64_PACIASP, AARCH64_GCC_CODE),
      decode_aarch64_gcc, perfc_resume_aarch64_gcc_signed },
#endif
    {},
};

static Operands operands;
static Thunk verified_thunk; /* null unless verification succeeded; stored after operands */

static const Prologue *
find_prologue (const CodeUnit *code)
{
    for (const Prologue *prologue = prologues; prologue->pattern; prologue++) {
        size_t i = 0;
        while (i < prologue->length && UNIT_MATCHES (code[i], prologue->pattern[i]))
            i++;
        if (i == prologue->length)
            return prologue;
    }
    return nullptr;
}

static bool
is_own_handle_listed (void)
{
    const ProfilerHandle *handle = perfc_observe (&operands.state->handles);
    while (handle && handle != (const void *) perfc_handle)
        handle = handle->next;
    return handle && handle->profiler == PERFC_HANDLE_TAG;
}

static bool
has_other_profiler (void)
{
    for (const ProfilerHandle *handle = perfc_observe (&operands.state->handles); handle; handle = handle->next)
        if (handle->profiler != PERFC_HANDLE_TAG)
            return true;
    return false;
}

void
perfc_free_method_set_callback (MonoProfilerMethodFreeCallback callback)
{
    const CodeUnit *code = (const CodeUnit *) mono.free_method;
    const Prologue *prologue = find_prologue (code);
    if (prologue)
        operands = prologue->decode_operands (code + prologue->length);
    int32_t previous_count = prologue ? perfc_load (operands.callback_count) : 0;
    perfc_hook (method_free, callback);
    if (prologue && perfc_load (operands.callback_count) == previous_count + 1 && is_own_handle_listed ())
        perfc_publish (&verified_thunk, prologue->thunk);
}

PerfcFreeMethodResult
perfc_free_method (MonoMethod *method)
{
    Thunk thunk = perfc_observe (&verified_thunk);
    if (!thunk)
        return PERFC_FREE_METHOD_UNKNOWN_BUILD;
    /* A host may load a profiler at any time. */
    if (has_other_profiler ())
        return PERFC_FREE_METHOD_OTHER_PROFILER;
    thunk (method, operands.resume_address, operands.state);
    return PERFC_FREE_METHOD_DONE;
}
