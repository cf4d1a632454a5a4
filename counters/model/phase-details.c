#include "counters/model/phase-details.h"

#include <string.h>

#include "counters/base/ordering.h"
#include "counters/base/text.h"

bool
perfc_phase_detail_count_pass (PerfcPhaseDetail *self, const int64_t gains[PERFC_N_PHASE_METRICS])
{
    perfc_add (&self->buckets[perfc_histogram_bucket (gains[PERFC_RANKING_WALL])], 1);
    if (gains[PERFC_RANKING_ALLOCATION] > 0)
        perfc_add (&self->allocating_count, 1);
    return gains[PERFC_RANKING_WALL] > perfc_load (&self->thresholds[PERFC_RANKING_WALL]) ||
           gains[PERFC_RANKING_ALLOCATION] > perfc_load (&self->thresholds[PERFC_RANKING_ALLOCATION]);
}

static void
copy_pass (void *copy, const void *pass)
{
    memcpy (copy, pass, sizeof (PerfcWorstPass));
}

static int64_t
get_ranked_value (const PerfcPhaseDetail *self, PerfcPassRanking ranking, int slot)
{
    return perfc_latch_peek (&self->passes[ranking][slot])->gains[ranking];
}

static int
find_least_slot (const PerfcPhaseDetail *self, PerfcPassRanking ranking)
{
    int least = 0;
    for (int slot = 1; slot < PERFC_N_WORST_PASSES; slot++)
        if (get_ranked_value (self, ranking, slot) < get_ranked_value (self, ranking, least))
            least = slot;
    return least;
}

void
perfc_phase_detail_rank_pass (PerfcPhaseDetail *self, const PerfcWorstPass *pass)
{
    static GMutex lock;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    for (PerfcPassRanking ranking = 0; ranking < PERFC_N_PASS_RANKINGS; ranking++) {
        if (pass->gains[ranking] <= perfc_load (&self->thresholds[ranking]))
            continue;
        int slot = find_least_slot (self, ranking);
        perfc_latch_update (&self->passes[ranking][slot], copy_pass, pass);
        perfc_store (&self->thresholds[ranking],
                     get_ranked_value (self, ranking, find_least_slot (self, ranking)));
    }
}

GArray *
perfc_phase_details_copy_passes (const PerfcPhaseDetailStore *store)
{
    GArray *passes = g_array_new (FALSE, FALSE, sizeof (PerfcWorstPass));
    for (int phase = 0; phase < PERFC_MAX_PHASES; phase++) {
        if (!perfc_observe (&store->is_open[phase]))
            continue;
        for (PerfcPassRanking ranking = 0; ranking < PERFC_N_PASS_RANKINGS; ranking++) {
            for (int slot = 0; slot < PERFC_N_WORST_PASSES; slot++) {
                PerfcWorstPass pass;
                if (!perfc_latch_read (&store->phases[phase].passes[ranking][slot], &pass) ||
                    pass.gains[ranking] <= 0)
                    continue;
                pass.phase = phase;
                pass.ranking = ranking;
                g_array_append_val (passes, pass);
            }
        }
    }
    return passes;
}

static bool
read_percentiles (PerfcPhase *phase, const PerfcPhaseDetail *detail)
{
    PerfcHistogram histogram = { .max_ns = phase->worst[0] };
    for (int bucket = 0; bucket < PERFC_N_BUCKETS; bucket++) {
        histogram.buckets[bucket] = perfc_load (&detail->buckets[bucket]);
        histogram.count = perfc_sum (histogram.count, histogram.buckets[bucket]);
        if (histogram.buckets[bucket] < 0 || histogram.count < 0)
            return false;
    }
    for (int i = 0; i < PERFC_N_PERCENTILES; i++)
        phase->percentiles_ns[i] = perfc_histogram_percentile (&histogram, perfc_phase_percentiles[i].percent);
    return true;
}

bool
perfc_phase_details_read (PerfcPhases *phases, const PerfcPhaseDetailStore *store)
{
    PerfcPhase *totals = &g_array_index (phases->totals, PerfcPhase, 0), *found[PERFC_MAX_PHASES] = {};
    for (int index = 0; index < PERFC_MAX_PHASES; index++) {
        if (!perfc_observe (&store->is_open[index]))
            continue;
        char name[PERFC_PHASE_NAME_SIZE];
        perfc_text_repair_utf8 (memcpy (name, store->phases[index].name, sizeof name), sizeof name);
        found[index] = (PerfcPhase *) perfc_phases_find (phases, name);
        if (found[index] && !read_percentiles (found[index], &store->phases[index]))
            return false;
    }
    g_autoptr (GArray) passes = perfc_phase_details_copy_passes (store);
    for (guint i = 0; i < passes->len; i++) {
        PerfcWorstPass *pass = &g_array_index (passes, PerfcWorstPass, i);
        if (!found[pass->phase])
            continue;
        pass->phase = found[pass->phase] - totals;
        g_array_append_vals (phases->worst_passes, pass, 1);
    }
    return perfc_phases_settle_worst_passes (phases);
}
