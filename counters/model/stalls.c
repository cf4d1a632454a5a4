#include "counters/model/stalls.h"

#include "counters/model/members.h"

/* clang-format off */
#define MEMBER(Record, name, type) { #name, PERFC_MEMBER_##type, offsetof (Record, name), sizeof ((Record *) nullptr)->name }

static const PerfcMember stall_members[] = {
    MEMBER (PerfcStall, episode_count, FIGURE), MEMBER (PerfcStall, total_ns, FIGURE),
    MEMBER (PerfcStall, start_ns, FIGURE), MEMBER (PerfcStall, duration_ns, FIGURE),
    MEMBER (PerfcStall, is_ongoing, FLAG), MEMBER (PerfcStall, thread_count, FIGURE),
    MEMBER (PerfcStall, backlog, FIGURE), { nullptr },
};

static const PerfcMember group_members[] = {
    MEMBER (PerfcStallGroup, thread_count, FIGURE), MEMBER (PerfcStallGroup, thread_id, FIGURE),
    MEMBER (PerfcStallGroup, thread_name, TEXT), MEMBER (PerfcStallGroup, is_owner, FLAG),
    MEMBER (PerfcStallGroup, type, TEXT), MEMBER (PerfcStallGroup, stack, TEXT), { nullptr },
};
/* clang-format on */

const char *
perfc_stall_kind_get_name (PerfcStallKind kind)
{
    static const char *const names[PERFC_N_STALL_KINDS] = { "deadlock", "lock_convoy", "threadpool_starvation",
                                                            "blocked_finalizer" };
    return names[kind];
}

bool
perfc_stalls_read (PerfcStall *stalls, const PerfcSharedStall *shared)
{
    bool is_valid = true;
    for (PerfcStallKind kind = 0; is_valid && kind < PERFC_N_STALL_KINDS; kind++) {
        is_valid =
            perfc_latch_read (&shared[kind], &stalls[kind]) && perfc_members_vet (stall_members, &stalls[kind]);
        for (int i = 0; is_valid && i < PERFC_MAX_STALL_GROUPS; i++)
            is_valid = perfc_members_vet (group_members, &stalls[kind].groups[i]);
    }
    return is_valid;
}

static bool
read_stall (PerfcStall *stall, const json_t *object)
{
    const json_t *groups = json_object_get (object, "groups");
    bool is_valid = json_is_array (groups) && json_array_size (groups) <= PERFC_MAX_STALL_GROUPS &&
                    !perfc_members_from_json (stall_members, object, stall);
    for (size_t i = 0; is_valid && i < json_array_size (groups); i++)
        is_valid = !perfc_members_from_json (group_members, json_array_get (groups, i), &stall->groups[i]);
    return is_valid;
}

bool
perfc_stalls_from_json (PerfcStall *stalls, const json_t *object)
{
    bool is_valid = !object || json_is_object (object);
    for (PerfcStallKind kind = 0; is_valid && kind < PERFC_N_STALL_KINDS; kind++) {
        const json_t *stall = json_object_get (object, perfc_stall_kind_get_name (kind));
        is_valid = !stall || read_stall (&stalls[kind], stall);
    }
    return is_valid;
}

json_t *
perfc_stalls_to_json (const PerfcStall *stalls)
{
    json_t *object = json_object ();
    for (PerfcStallKind kind = 0; kind < PERFC_N_STALL_KINDS; kind++) {
        if (stalls[kind].episode_count <= 0)
            continue;
        json_t *stall = perfc_members_to_json (stall_members, &stalls[kind]), *groups = json_array ();
        for (int i = 0; i < PERFC_MAX_STALL_GROUPS && stalls[kind].groups[i].thread_count > 0; i++)
            json_array_append_new (groups, perfc_members_to_json (group_members, &stalls[kind].groups[i]));
        json_object_set_new (stall, "groups", groups);
        json_object_set_new (object, perfc_stall_kind_get_name (kind), stall);
    }
    return object;
}
