#include "counters/base/ordering.h"
#include "mono-profiler/recorder/event-queue.h"
#include "tests/unit/race.h"
#include "tests/unit/suite.h"

static PerfcEventQueue queue;
static int64_t produced_weight, consumed_weight;

static void
produce_event (void)
{
    int64_t total = perfc_add (&produced_weight, 3);
    PerfcRawEvent *raw = perfc_event_queue_reserve (&queue, &(PerfcEvent){ total, { 3, 1 } });
    if (!raw)
        return;
    raw->stack.words[100] = (uintptr_t) total;
    perfc_event_queue_commit (&queue, raw);
}

static void
consume_event (PerfcRawEvent *raw)
{
    perfc_race_assert (raw->stack.words[100] == (uintptr_t) raw->event.time_ns);
    consumed_weight += raw->event.amount.weight;
}

static void
drain_queue (void)
{
    perfc_event_queue_drain (&queue, consume_event);
    consumed_weight += perfc_event_queue_take_overflow (&queue, 0).weight;
}

START_TEST (a_full_queue_keeps_the_amount_of_what_it_refuses)
{
    for (int i = 0; i < PERFC_EVENT_QUEUE_SIZE + 10; i++)
        produce_event ();
    ck_assert_int_eq (queue.pending_count, PERFC_EVENT_QUEUE_SIZE);
    ck_assert_int_eq (queue.overflow[0].count, 10);
    drain_queue ();
    ck_assert_int_eq (consumed_weight, produced_weight);
    ck_assert_ptr_eq (perfc_event_queue_reserve (&queue, &(PerfcEvent){}), &queue.entries[0]);
}
END_TEST

START_TEST (concurrent_producers_lose_no_weight_and_tear_no_entry)
{
    perfc_race (produce_event, 3, drain_queue);
    drain_queue ();
    ck_assert_int_eq (consumed_weight, produced_weight);
    ck_assert_int_eq (queue.pending_count, 0);
}
END_TEST

PERFC_SUITE ("event queue", a_full_queue_keeps_the_amount_of_what_it_refuses,
             concurrent_producers_lose_no_weight_and_tear_no_entry)
