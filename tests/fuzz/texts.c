/* The parsers of short texts. */
#include <math.h>
#include <string.h>

#include "cli/gate/budget.h"
#include "counters/base/text.h"
#include "counters/model/gc-log.h"
#include "counters/model/members.h"
#include "mono-profiler/core/options.h"
#include "tests/fuzz/fuzz.h"

static void
check_message (const char *message)
{
    g_autoptr (GString) line = g_string_new (nullptr);
    perfc_text_append_safe (line, message);
    g_assert (line->len > 0 && g_utf8_validate (line->str, -1, nullptr) && !strpbrk (line->str, "\033\r\n"));
}

void
perfc_fuzz_options (const GString *input)
{
    PerfcOptions options = {};
    g_autoptr (GPtrArray) problems = perfc_options_parse (&options, input->str);
    for (guint i = 0; i < problems->len; i++)
        check_message (problems->pdata[i]);
    g_assert (options.interval_ns == 0 || options.interval_ns >= 10 * PERFC_MS);
    g_assert (options.profile_levels[PERFC_PROFILE_CPU] >= 0 &&
              options.profile_levels[PERFC_PROFILE_CPU] <= PERFC_MAX_HZ);
    g_assert (!options.out || *options.out);
    perfc_options_clear (&options);
}

void
perfc_fuzz_budget (const GString *input)
{
    g_autoptr (GPtrArray) budget = perfc_budget_new ();
    g_autoptr (GError) as_file = nullptr, as_limit = nullptr;
    if (!perfc_budget_add_data (budget, input->str, input->len, &as_file))
        check_message (as_file->message);
    if (!perfc_budget_add_limit (budget, input->str, &as_limit))
        check_message (as_limit->message);
    for (guint i = 0; i < budget->len; i++) {
        const PerfcRule *rule = budget->pdata[i];
        g_assert (rule->amount >= 0 && rule->share >= 0 && isfinite (rule->share));
    }
}

void
perfc_fuzz_gc_log (const GString *input)
{
    PerfcLogLine line;
    if (!perfc_gc_log_parse (input->str, &line))
        return;
    g_assert (line.reason[sizeof line.reason - 1] == '\0' && line.major_used_bytes <= line.major_bytes);
    for (int64_t kind = PERFC_KIND_EPHEMERAL; kind < PERFC_N_KINDS; kind++) {
        PerfcShare share = { .collection.kind = kind, .ended = input->len % 2 };
        perfc_gc_log_annotate (&line, &share);
        g_assert (perfc_members_vet (perfc_collection_members, &share.collection));
    }
}
