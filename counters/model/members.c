#include "counters/model/members.h"

#include <string.h>

#include "counters/base/text.h"
#include "counters/model/ledger.h"
#include "counters/model/process.h"

/* clang-format off */
#define MEMBER(name, type) { #name, PERFC_MEMBER_##type, offsetof (RECORD, name), sizeof ((RECORD *) nullptr)->name }

#define RECORD PerfcProcess
const PerfcMember perfc_process_members[] = {
    MEMBER (pid, FIGURE), MEMBER (parent_pid, FIGURE), MEMBER (name, TEXT), MEMBER (runtime, TEXT),
    MEMBER (gc, TEXT), MEMBER (state, STATE), MEMBER (partial, FLAG), MEMBER (start_ns, FIGURE),
    MEMBER (start_unix_ns, FIGURE), MEMBER (seen_unix_ns, FIGURE), MEMBER (shutdown_start_ns, FIGURE),
    MEMBER (ending, ENDING), { nullptr },
};
#undef RECORD

#define RECORD PerfcCollection
const PerfcMember perfc_collection_members[] = {
    MEMBER (index, FIGURE), MEMBER (kind, KIND), MEMBER (generation, FIGURE), MEMBER (reason, TEXT),
    MEMBER (induced, FLAG), MEMBER (start_ns, FIGURE), MEMBER (start_unix_ns, FIGURE), MEMBER (end_ns, FIGURE),
    MEMBER (pauses_ns, FIGURES), MEMBER (suspend_ns, FIGURE), MEMBER (concurrent_ns, FIGURE),
    MEMBER (promoted_bytes, FIGURE), MEMBER (heap_used_bytes, FIGURE), MEMBER (heap_committed_bytes, FIGURE),
    MEMBER (major_used_bytes, FIGURE), MEMBER (los_used_bytes, FIGURE), MEMBER (pinned_objects, FIGURE),
    MEMBER (total_pause_ns, FIGURE), { nullptr },
};
#undef RECORD

#define RECORD PerfcPause
const PerfcMember perfc_pause_members[] = {
    MEMBER (duration_ns, FIGURE), MEMBER (suspend_ns, FIGURE), MEMBER (start_ns, FIGURE),
    MEMBER (start_unix_ns, FIGURE), MEMBER (index, FIGURE), MEMBER (kind, KIND), MEMBER (reason, TEXT),
    MEMBER (shared_with_index, FIGURE), { nullptr },
};
#undef RECORD

#define RECORD PerfcHistogram
const PerfcMember perfc_histogram_members[] = {
    MEMBER (count, FIGURE), MEMBER (total_ns, FIGURE), MEMBER (min_ns, FIGURE), MEMBER (max_ns, FIGURE), { nullptr },
};
#undef RECORD
/* clang-format on */

/* Null if @value is not one of the type's. */
static const char *
name_of (PerfcMemberType type, int64_t value)
{
    if (type == PERFC_MEMBER_KIND)
        return value >= 0 && value < PERFC_N_PAUSE_KINDS ? perfc_kind_name ((PerfcKind) value) : nullptr;
    return value >= 0 && value < PERFC_N_STATES ? perfc_state_name ((PerfcState) value) : nullptr;
}

static bool
vet_member (const PerfcMember *member, void *address)
{
    const int64_t *numbers = address;
    switch (member->type) {
    case PERFC_MEMBER_TEXT:
        perfc_text_repair_utf8 (address, member->size);
        return true;
    case PERFC_MEMBER_ENDING:
        return perfc_ending_validate (address);
    case PERFC_MEMBER_KIND:
    case PERFC_MEMBER_STATE:
        return name_of (member->type, *numbers) != nullptr;
    default:
        for (size_t i = 0; i < member->size / sizeof *numbers; i++)
            if (numbers[i] < 0 && perfc_is_known (numbers[i]))
                return false;
        return true;
    }
}

bool
perfc_members_vet (const PerfcMember *members, void *record)
{
    for (const PerfcMember *member = members; member->key; member++)
        if (!vet_member (member, (char *) record + member->offset))
            return false;
    return true;
}

json_t *
perfc_figure_to_json (int64_t figure)
{
    return perfc_is_known (figure) ? json_integer (figure) : json_null ();
}

static json_t *
member_to_json (const PerfcMember *member, const void *address)
{
    const int64_t *numbers = address;
    switch (member->type) {
    case PERFC_MEMBER_TEXT:
        return *(const char *) address ? json_string (address) : json_null ();
    case PERFC_MEMBER_ENDING:
        return perfc_ending_to_json (address);
    case PERFC_MEMBER_FLAG:
        return json_boolean (*numbers);
    case PERFC_MEMBER_KIND:
    case PERFC_MEMBER_STATE:
        return json_string (name_of (member->type, *numbers));
    case PERFC_MEMBER_FIGURES: {
        json_t *list = json_array ();
        for (size_t i = 0; i < member->size / sizeof *numbers && perfc_is_known (numbers[i]); i++)
            json_array_append_new (list, json_integer (numbers[i]));
        return list;
    }
    default:
        return perfc_figure_to_json (*numbers);
    }
}

json_t *
perfc_members_to_json (const PerfcMember *members, const void *record)
{
    json_t *object = json_object ();
    for (const PerfcMember *member = members; member->key; member++)
        json_object_set_new_nocheck (object, member->key,
                                     member_to_json (member, (const char *) record + member->offset));
    return object;
}

bool
perfc_figure_from_json (const json_t *value, int64_t *figure)
{
    *figure = json_is_integer (value) ? json_integer_value (value) : PERFC_UNKNOWN;
    return *figure >= 0 || !value || json_is_null (value);
}

static bool
member_from_json (const PerfcMember *member, const json_t *value, void *address)
{
    int64_t *numbers = address;
    bool absent = !value || json_is_null (value);
    switch (member->type) {
    case PERFC_MEMBER_TEXT:
        g_strlcpy (address, json_is_string (value) ? json_string_value (value) : "", member->size);
        perfc_text_repair_utf8 (address, member->size);
        return absent || json_is_string (value);
    case PERFC_MEMBER_ENDING:
        return perfc_ending_from_json (address, value);
    case PERFC_MEMBER_FLAG:
        *numbers = json_is_true (value);
        return absent || json_is_boolean (value);
    case PERFC_MEMBER_KIND:
    case PERFC_MEMBER_STATE:
        for (*numbers = 0; name_of (member->type, *numbers); ++*numbers)
            if (g_strcmp0 (name_of (member->type, *numbers), json_string_value (value)) == 0)
                return true;
        return false;
    case PERFC_MEMBER_FIGURES:
        for (size_t i = 0; i < member->size / sizeof *numbers; i++)
            if (!perfc_figure_from_json (json_array_get (value, i), &numbers[i]))
                return false;
        return absent || json_is_array (value);
    default:
        return perfc_figure_from_json (value, numbers);
    }
}

const char *
perfc_members_from_json (const PerfcMember *members, const json_t *object, void *record)
{
    for (const PerfcMember *member = members; member->key; member++)
        if (!member_from_json (member, json_object_get (object, member->key), (char *) record + member->offset))
            return member->key;
    return nullptr;
}
