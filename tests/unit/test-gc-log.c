#include "counters/model/gc-log.h"
#include "tests/unit/suite.h"

constexpr int64_t KIB = 1024;
#define MINOR                                                                                                  \
    "GC_MINOR: (Nursery full) time 1.52ms, stw 1.60ms promoted 301K major size: 992K in use: 420K los size: "  \
    "2048K in use: 77K"
#define FINISH "GC_MAJOR_CONCURRENT_FINISH: (finishing) time 30.10ms, stw 2.00ms los size: 1024K in use: 9K"

static PerfcLogLine
parse (const char *text)
{
    PerfcLogLine line;
    ck_assert_msg (perfc_gc_log_parse (text, &line), "%s", text);
    return line;
}

static void
assert_sizes (PerfcLogLine line, int64_t promoted, int64_t major, int64_t major_used, int64_t los_used)
{
    ck_assert_int_eq (line.promoted_bytes, promoted);
    ck_assert_int_eq (line.major_bytes, major);
    ck_assert_int_eq (line.major_used_bytes, major_used);
    ck_assert_int_eq (line.los_used_bytes, los_used);
}

START_TEST (each_line_gives_its_own_sizes_and_no_others)
{
    const int64_t none = PERFC_UNKNOWN;
    assert_sizes (parse (MINOR), 301 * KIB, 992 * KIB, 420 * KIB, 77 * KIB);
    assert_sizes (parse (FINISH), none, none, none, 9 * KIB);
    assert_sizes (parse ("GC_MAJOR_SWEEP: major size: 5242880K in use: 0K"), none, 5242880 * KIB, 0, none);
    assert_sizes (parse ("GC_MAJOR_CONCURRENT_START: (LOS overflow)"), none, none, none, none);
}
END_TEST

START_TEST (each_line_has_its_type_and_reason)
{
    static const struct {
        const char *text;
        PerfcLogLineType type;
        const char *reason;
    } cases[] = {
        { MINOR, PERFC_LOG_MINOR, "Nursery full" },
        { FINISH, PERFC_LOG_CONCURRENT_FINISH, "finishing" },
        { "GC_MINOR_OVERFLOW: (Excessive pinning) time 0,10ms,  promoted 0K", PERFC_LOG_MINOR,
          "Excessive pinning" },
        { "GC_MAJOR_OVERFLOW: (Minor overflow) time 1.00ms", PERFC_LOG_MAJOR, "Minor overflow" },
        { "GC_MAJOR: () time 1.00ms", PERFC_LOG_MAJOR, "" },
        { "GC_MAJOR_CONCURRENT_START: (LOS overflow)", PERFC_LOG_CONCURRENT_START, "LOS overflow" },
        { "GC_MAJOR_SWEEP: major size: 1K in use: 1K", PERFC_LOG_SWEEP, "" },
        { "GC_MAJOR: (0123456789012345678901234567890123456789 and on", PERFC_LOG_MAJOR,
          "012345678901234567890123456789012345678" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
        PerfcLogLine line = parse (cases[i].text);
        ck_assert_int_eq (line.type, cases[i].type);
        ck_assert_str_eq (line.reason, cases[i].reason);
    }
}
END_TEST

START_TEST (other_lines_are_refused)
{
    static const char *const texts[] = { "", "GC_MINOR", "GC_BRIDGE: Complete", " GC_MINOR: (x)",
                                         "GC_TAR_BRIDGE bridges 0" };
    PerfcLogLine line;
    for (size_t i = 0; i < G_N_ELEMENTS (texts); i++)
        ck_assert (!perfc_gc_log_parse (texts[i], &line));
}
END_TEST

START_TEST (a_size_that_cannot_be_is_unknown)
{
    static const char *const sizes[] = {
        "K", "-0K", " 5K", "5", "5M", "18014398509481983K", "99999999999999999999999K"
    };
    for (size_t i = 0; i < G_N_ELEMENTS (sizes); i++) {
        g_autofree char *text = g_strconcat ("GC_MINOR: (x) promoted ", sizes[i], nullptr);
        ck_assert_int_eq (parse (text).promoted_bytes, PERFC_UNKNOWN);
    }
    ck_assert_int_eq (parse ("GC_MAJOR_SWEEP: major size: 10K in use: 12K").major_used_bytes, 10 * KIB);
}
END_TEST

START_TEST (a_line_completes_only_its_own_collection)
{
    PerfcLogLine minor = parse (MINOR), finish = parse (FINISH);
    PerfcShare share = {
        { .kind = PERFC_KIND_BACKGROUND, .reason = "LOS overflow", .major_used_bytes = PERFC_UNKNOWN }
    };
    ck_assert (!perfc_gc_log_annotate (&minor, &share) && !perfc_gc_log_annotate (&finish, &share));
    share.ended = true;
    ck_assert (perfc_gc_log_annotate (&finish, &share));
    ck_assert_str_eq (share.collection.reason, "LOS overflow");
    ck_assert_int_eq (share.collection.heap_used_bytes, PERFC_UNKNOWN);

    share.collection.kind = PERFC_KIND_EPHEMERAL;
    ck_assert (perfc_gc_log_annotate (&minor, &share));
    ck_assert_str_eq (share.collection.reason, "Nursery full");
    ck_assert_int_eq (share.collection.heap_used_bytes, (420 + 77) * KIB);
}
END_TEST

PERFC_SUITE ("gc-log", each_line_gives_its_own_sizes_and_no_others, each_line_has_its_type_and_reason,
             other_lines_are_refused, a_size_that_cannot_be_is_unknown,
             a_line_completes_only_its_own_collection)
