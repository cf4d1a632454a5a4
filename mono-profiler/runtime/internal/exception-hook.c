#include "mono-profiler/runtime/internal/exception-hook.h"

#include <string.h>

#include "mono-profiler/runtime/internal/aarch64-code.h"
#include "mono-profiler/runtime/mono-api.h"
#include "mono-profiler/runtime/native-stack.h"

/* The setter is two stores and a return, after an optional endbr64 or bti. Returns the target of the store of
 * its first argument, or null if the code differs. */
static const uintptr_t *
find_hook_variable (void)
{
#ifdef __x86_64__
    constexpr size_t OPCODE_SIZE = 3;
    constexpr size_t STORE_SIZE = 7;
    static const char endbr64[] = "\xF3\x0F\x1E\xFA", store_rdi[] = "\x48\x89\x3D",
                      store_rsi[] = "\x48\x89\x35";
    const char *code = (const char *) mono.install_unhandled_exception_hook;
    if (memcmp (code, endbr64, strlen (endbr64)) == 0)
        code += strlen (endbr64);
    if (memcmp (code, store_rsi, OPCODE_SIZE) == 0)
        code += STORE_SIZE;
    if (memcmp (code, store_rdi, OPCODE_SIZE) != 0)
        return nullptr;
    int32_t displacement;
    memcpy (&displacement, code + OPCODE_SIZE, sizeof displacement);
    const uintptr_t *variable = (const void *) (code + STORE_SIZE + displacement);
#elifdef __aarch64__
    static const PerfcInstructionPattern setter[] = {
        { 0x90000002, PERFC_ANY_PAGE },   /* adrp x2, page */
        { 0x91000043, PERFC_ANY_OFFSET }, /* add  x3, x2, offset */
        { 0xf9000040, PERFC_ANY_OFFSET }, /* str  x0, [x2, offset] */
    };
    const uint32_t *code = (const uint32_t *) mono.install_unhandled_exception_hook;
    code += *code == PERFC_INSTRUCTION_BTI_C;
    for (size_t i = 0; i < G_N_ELEMENTS (setter); i++)
        if (!perfc_instruction_matches (code[i], setter[i]))
            return nullptr;
    const uintptr_t *variable =
        (const void *) (perfc_instruction_decode_page (code) + perfc_instruction_decode_offset (code[2]));
#endif
    PerfcNativeWords variables = perfc_native_variables_of (code);
    return variable >= variables.words && variable < variables.words + variables.count ? variable : nullptr;
}

bool
perfc_exception_hook_is_unset (void)
{
    const uintptr_t *variable = find_hook_variable ();
    /* The launcher installs no hook, and has run no other code before the runtime starts. */
    return variable ? *variable == 0 : !mono.get_root_domain () && perfc_mono_is_launcher ();
}
