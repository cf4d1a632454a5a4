#include <sys/mman.h>

#include "counters/base/latch.h"
#include "tests/unit/race.h"
#include "tests/unit/suite.h"

constexpr int N_WORDS = 64;

typedef struct {
    int64_t words[N_WORDS];
} Equals;

static PERFC_LATCHED (Equals) *latch;
static int64_t last_seen;

static void
map_latch (void)
{
    latch = mmap (nullptr, sizeof *latch, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void
raise_all (void *copy, [[maybe_unused]] const void *change)
{
    for (int i = 0; i < N_WORDS; i++)
        ((Equals *) copy)->words[i]++;
}

static void
write_once (void)
{
    perfc_latch_update (latch, raise_all, nullptr);
}

static bool
try_reading (void)
{
    Equals copy;
    if (!perfc_latch_read (latch, &copy))
        return false;
    for (int i = 1; i < N_WORDS; i++)
        perfc_race_assert (copy.words[i] == copy.words[0]);
    perfc_race_assert (copy.words[0] >= last_seen);
    last_seen = copy.words[0];
    return true;
}

static void
read_unless_outrun (void)
{
    try_reading ();
}

static void
read_for_certain (void)
{
    perfc_race_assert (try_reading ());
}

START_TEST (a_reader_never_sees_half_an_update)
{
    map_latch ();
    perfc_race (write_once, 1, read_unless_outrun);
    read_for_certain ();
    ck_assert_int_eq (last_seen, perfc_latch_peek (latch)->words[0]);
}
END_TEST

START_TEST (a_writer_that_stops_anywhere_leaves_a_whole_copy)
{
    map_latch ();
    perfc_race_with_stops (write_once, read_for_certain);
    ck_assert_int_gt (last_seen, 0);
}
END_TEST

static void
set_word (void *copy, const void *position)
{
    ((Equals *) copy)->words[*(const int *) position] = 7;
}

START_TEST (a_part_can_be_read_alone)
{
    int64_t part[2];
    map_latch ();
    perfc_latch_update (latch, set_word, &(int){ 5 });
    ck_assert (perfc_latch_read_part (latch, offsetof (Equals, words[4]), sizeof part, part));
    ck_assert (part[0] == 0 && part[1] == 7);
}
END_TEST

PERFC_SUITE ("latch", a_reader_never_sees_half_an_update, a_writer_that_stops_anywhere_leaves_a_whole_copy,
             a_part_can_be_read_alone)
