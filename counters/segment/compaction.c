/* A row's score is its share of its kind's weight, plus its share of what was added in this generation. A
 * subtree, leaf method or type whose rows score less than a threshold is pruned. So a pruned stack keeps its
 * heavy callers and, below "[dropped]", a heavy leaf: total and self weights of what matters stay exact. */
#include "counters/segment/compaction.h"

#include "counters/segment/retention.h"

constexpr double MIN_THRESHOLD = 1e-6;
constexpr double THRESHOLD_FACTOR = 2;

typedef struct {
    const PerfcGeneration *source;
    double *subtree_scores; /* by node */
    double *symbol_scores;  /* as a leaf or a type */
} Scores;

static double
get_recent_weight (const PerfcStoreWriter *writer, const PerfcGeneration *source, int64_t row_index)
{
    int64_t carried = row_index < writer->carried_row_count ? writer->carried_weights[row_index] : 0;
    return (double) perfc_known_or (perfc_excess (source->rows[row_index].amount.weight, carried), 0);
}

static void
compute_scores (Scores *self, const PerfcStoreWriter *writer)
{
    const PerfcGeneration *source = self->source;
    double totals[PERFC_N_PROFILE_KINDS] = {}, recent_totals[PERFC_N_PROFILE_KINDS] = {};
    for (int64_t i = 0; i < source->row_count; i++) {
        totals[source->rows[i].kind] += (double) source->rows[i].amount.weight;
        recent_totals[source->rows[i].kind] += get_recent_weight (writer, source, i);
    }
    for (int64_t i = 0; i < source->row_count; i++) {
        const PerfcStoredStack *row = &source->rows[i];
        double score = (double) row->amount.weight / MAX (totals[row->kind], 1) +
                       get_recent_weight (writer, source, i) / MAX (recent_totals[row->kind], 1);
        self->subtree_scores[row->stack_id] += score;
        self->symbol_scores[source->nodes[row->stack_id].frame.method_id] += score;
        self->symbol_scores[row->type_id] += score;
    }
    for (int64_t id = source->node_count - 1; id > 0; id--)
        self->subtree_scores[source->nodes[id].parent_id] += self->subtree_scores[id];
}

static uint32_t
import_pruned_stack (const Scores *scores, PerfcImporter *importer, uint32_t stack_id, double threshold)
{
    const PerfcStoredNode *nodes = scores->source->nodes;
    uint32_t kept_id = stack_id, leaf_id = nodes[stack_id].frame.method_id;
    while (kept_id != PERFC_EMPTY_STACK && scores->subtree_scores[kept_id] < threshold)
        kept_id = nodes[kept_id].parent_id;
    if (kept_id == stack_id)
        return perfc_import_stack (importer, stack_id);

    if (perfc_symbol_is_dropped (nodes[kept_id].frame.method_id))
        kept_id = nodes[kept_id].parent_id;
    PerfcFrame dropped = { PERFC_SYMBOL_DROPPED + scores->source->symbols[leaf_id].work, PERFC_NO_IL_OFFSET };
    uint32_t pruned_id =
        perfc_store_intern_frame (importer->writer, perfc_import_stack (importer, kept_id), dropped);
    if (perfc_symbol_is_dropped (leaf_id) || scores->symbol_scores[leaf_id] < threshold)
        return pruned_id;
    return perfc_store_intern_frame (
        importer->writer, pruned_id,
        (PerfcFrame){ perfc_import_symbol (importer, leaf_id), PERFC_NO_IL_OFFSET });
}

/* False if the rows would fill more than half of the new generation. The retained events go first, into
 * @retained. */
static bool
import_rows (const Scores *scores, PerfcStoreWriter *writer, double threshold, GArray **retained,
             uint32_t *new_indexes)
{
    const PerfcGeneration *source = scores->source;
    g_auto (PerfcImporter) importer = perfc_importer_create (source, writer);
    *retained = perfc_retention_import (&importer);
    for (const PerfcStoredStack *row = source->rows; row < source->rows + source->row_count; row++) {
        if (!perfc_store_has_room (writer, 2))
            return false;
        if (row->amount.weight == 0 && row->amount.count == 0)
            continue;
        bool keeps_type = row->type_id == PERFC_SYMBOL_NONE || scores->symbol_scores[row->type_id] >= threshold;
        new_indexes[row - source->rows] = perfc_store_add_amount (
            writer,
            &(PerfcEvent){
                .kind = (uint16_t) row->kind,
                .amount = row->amount,
                .stack_id = import_pruned_stack (scores, &importer, row->stack_id, threshold),
                .type_id = keeps_type ? perfc_import_symbol (&importer, row->type_id) : PERFC_SYMBOL_OTHER,
            });
    }
    return true;
}

bool
perfc_store_make_room (PerfcStoreWriter *writer)
{
    perfc_retention_advance (writer);
    if (perfc_store_has_room (writer, 1))
        return false;
    perfc_retention_flush (writer);
    uint64_t number = writer->generation_number + 1;
    g_autofree PerfcGeneration *source = perfc_generation_copy (writer->store, number - 1);
    if (!source)
        return false;
    g_autofree double *subtree_scores = g_new0 (double, (size_t) source->node_count);
    g_autofree double *symbol_scores = g_new0 (double, (size_t) source->symbol_count);
    g_autofree uint32_t *new_indexes = g_new0 (uint32_t, PERFC_STORE_ROWS);
    Scores scores = { source, subtree_scores, symbol_scores };
    compute_scores (&scores, writer);

    double threshold = MAX (writer->pruning_threshold / THRESHOLD_FACTOR, MIN_THRESHOLD);
    for (;; threshold *= THRESHOLD_FACTOR) {
        if (!perfc_store_begin_generation (writer, number))
            /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses the cleanup attribute */
            return false;
        g_autoptr (GArray) retained = nullptr;
        if (import_rows (&scores, writer, threshold, &retained, new_indexes)) {
            writer->pruning_threshold = threshold;
            perfc_store_publish_generation (writer);
            perfc_retention_commit (writer, retained);
            if (writer->on_rows_moved)
                writer->on_rows_moved (new_indexes);
            return true;
        }
    }
}
