/* Saved reports and baselines. */
#include <string.h>

#include "cli/gate/baseline.h"
#include "cli/gate/judge.h"
#include "counters/report/report.h"
#include "tests/fuzz/fuzz.h"

static void
judge_against_itself (const json_t *json)
{
    g_autoptr (PerfcRuns) runs = perfc_baseline_from_json (json, "the input", nullptr);
    g_autoptr (GPtrArray) budget = perfc_budget_new ();
    for (int interleaved = 0; runs && interleaved <= 1; interleaved++)
        perfc_verdict_free (perfc_judge (&(PerfcTrial){ runs, runs, budget, interleaved, PERFC_ALPHA }));
}

void
perfc_fuzz_report (const GString *input)
{
    g_autoptr (GError) error = nullptr;
    g_autoptr (json_t) json = perfc_json_parse (input, "the input", &error);
    g_autoptr (PerfcSnapshot) snapshot = json ? perfc_report_from_json (json, "the input", &error) : nullptr;
    g_assert (!snapshot != !error);
    if (snapshot)
        perfc_fuzz_formats (snapshot, g_str_hash (input->str));
    if (json)
        judge_against_itself (json);
}

static json_t *
odd_value (GRand *dice)
{
    static const char *const values[] = {
        "null",
        "0",
        "1",
        "2",
        "-1",
        "255",
        "65536",
        "2147483648",
        "4611686018427387904",
        "9223372036854775807",
        "-9223372036854775808",
        "1.5",
        "true",
        "\"\"",
        "\"\\u001b[2J\\n\\\"</script>%s;\\u202e\"",
        "\"background\"",
        "\"other\"",
        "\"running\"",
        "[]",
        "[0]",
        "[null]",
        "{}",
        "[{}]",
    };
    return json_loads (values[g_rand_int (dice) % G_N_ELEMENTS (values)], JSON_DECODE_ANY, nullptr);
}

static size_t
n_children (const json_t *json)
{
    return json_object_size (json) + json_array_size (json);
}

/* Walks down at random, then removes, repeats or replaces what it finds. */
static void
mutate (json_t *parent, GRand *dice)
{
    while (n_children (parent) > 0) {
        size_t position = g_rand_int (dice) % n_children (parent);
        void *member = json_object_iter (parent);
        for (size_t i = 0; member && i < position; i++)
            member = json_object_iter_next (parent, member);
        json_t *child = member ? json_object_iter_value (member) : json_array_get (parent, position);
        guint32 roll = g_rand_int (dice) % 16;
        if (n_children (child) > 0 && roll > 1) {
            parent = child;
            continue;
        }
        if (roll == 0 && member)
            json_object_del (parent, json_object_iter_key (member));
        else if (roll == 0)
            json_array_remove (parent, position);
        else if (member)
            json_object_iter_set_new (parent, member, odd_value (dice));
        else if (roll == 1)
            json_array_append_new (parent, json_deep_copy (child));
        else
            json_array_set_new (parent, position, odd_value (dice));
        return;
    }
}

size_t
perfc_fuzz_mutate_json (uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr (json_t) json = json_loadb ((const char *) data, size, 0, nullptr);
    if (!json)
        return 0;
    g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
    mutate (json, dice);
    g_autofree char *text = json_dumps (json, JSON_COMPACT);
    size_t length = strlen (text);
    if (length > max_size)
        return 0;
    memcpy (data, text, length); /* NOLINT(bugprone-not-null-terminated-result) */
    return length;
}
