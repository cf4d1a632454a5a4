#include "cli/analysis/folding.h"

#include <string.h>

/* A run of adjacent infrastructure frames is named after its highest role. */
typedef enum {
    ROLE_ORDINARY,
    ROLE_HIDDEN,
    ROLE_CONTEXT, /* folded only together with a higher role */
    ROLE_THREAD_START,
    ROLE_ASYNC,
    ROLE_THREAD_POOL,
    ROLE_PERFC,
    N_ROLES,
} Role;

constexpr Role FIRST_NAMED_ROLE = ROLE_THREAD_START;
static const char *const role_names[N_ROLES] = {
    [ROLE_THREAD_START] = "[thread start]",
    [ROLE_ASYNC] = "[async]",
    [ROLE_THREAD_POOL] = "[thread pool]",
    [ROLE_PERFC] = "[perfc]",
};

#define THREADING "System.Threading."
#define TASKS THREADING "Tasks."
#define COMPILER_SERVICES "System.Runtime.CompilerServices."

/* The first pattern that matches counts. Waits, such as Task.Wait and TaskAwaiter.GetResult, stay visible. */
static const struct {
    const char *pattern;
    Role role;
} rules[] = {
    { "*[libmono-profiler-perfc.so*", ROLE_PERFC },
    { "*[libperfc-shim.so*", ROLE_PERFC },
    { "(wrapper *mono_profiler_raise_*", ROLE_HIDDEN },
    { "(wrapper alloc) *Profiler*", ROLE_HIDDEN },
    { THREADING "ExecutionContext.Run*", ROLE_CONTEXT },
    { THREADING "ThreadHelper.ThreadStart*", ROLE_THREAD_START },
    { THREADING "_ThreadPoolWaitCallback.*", ROLE_THREAD_POOL },
    { THREADING "ThreadPoolWorkQueue.Dispatch*", ROLE_THREAD_POOL },
    { THREADING "QueueUserWorkItemCallback*", ROLE_THREAD_POOL },
    { "System.*.System.Threading.IThreadPoolWorkItem.ExecuteWorkItem*", ROLE_THREAD_POOL },
    { "System.Runtime.Remoting.Messaging.AsyncResult.Invoke*", ROLE_CONTEXT },
    { TASKS "Task.Execute*", ROLE_ASYNC },
    { TASKS "Task*.InnerInvoke*", ROLE_ASYNC },
    { TASKS "Task.Finish*", ROLE_ASYNC },
    { TASKS "Task*.TrySetResult*", ROLE_ASYNC },
    { TASKS "Task+DelayPromise.Complete*", ROLE_ASYNC },
    { TASKS "TaskCompletionSource*SetResult*", ROLE_ASYNC },
    { TASKS "*TaskContinuation*", ROLE_ASYNC },
    { TASKS "UnwrapPromise*", ROLE_ASYNC },
    { COMPILER_SERVICES "YieldAwaitable+YieldAwaiter.RunAction*", ROLE_ASYNC },
    { COMPILER_SERVICES "Async*MethodBuilder*", ROLE_ASYNC },
};

struct PerfcFolding {
    GPtrArray *names;
    guint original_count;
    Role *roles; /* of each original name */
    GArray *frames;
};

PerfcFolding *
perfc_folding_new (const GPtrArray *names)
{
    PerfcFolding self = { g_ptr_array_new (), names->len, g_new0 (Role, names->len),
                          g_array_new (FALSE, FALSE, sizeof (guint)) };
    g_ptr_array_extend (self.names, (GPtrArray *) names, nullptr, nullptr);
    for (Role role = FIRST_NAMED_ROLE; role < N_ROLES; role++)
        g_ptr_array_add (self.names, (void *) role_names[role]);
    for (size_t rule = 0; rule < G_N_ELEMENTS (rules); rule++) {
        g_autoptr (GPatternSpec) pattern = g_pattern_spec_new (rules[rule].pattern);
        for (guint i = 0; i < names->len; i++)
            if (self.roles[i] == ROLE_ORDINARY && g_pattern_spec_match_string (pattern, names->pdata[i]))
                self.roles[i] = rules[rule].role;
    }
    return g_memdup2 (&self, sizeof self);
}

void
perfc_folding_free (PerfcFolding *self)
{
    g_ptr_array_unref (self->names);
    g_free (self->roles);
    g_array_unref (self->frames);
    g_free (self);
}

const GPtrArray *
perfc_folding_get_names (const PerfcFolding *self)
{
    return self->names;
}

const GArray *
perfc_folding_apply (PerfcFolding *self, const PerfcStack *stack)
{
    g_array_set_size (self->frames, 0);
    for (guint start = 0, end; start < stack->depth; start = end) {
        Role role = self->roles[stack->frames[start]];
        for (end = start + 1; role > ROLE_HIDDEN && role != ROLE_PERFC && end < stack->depth &&
                              self->roles[stack->frames[end]] != ROLE_ORDINARY;
             end++)
            role = MAX (role, self->roles[stack->frames[end]]);
        if (role == ROLE_HIDDEN && stack->depth - end + self->frames->len == 0)
            role = ROLE_PERFC; /* a stack keeps at least one frame */
        if (role >= FIRST_NAMED_ROLE)
            g_array_append_vals (self->frames, &(guint){ self->original_count + role - FIRST_NAMED_ROLE }, 1);
        else if (role != ROLE_HIDDEN)
            g_array_append_vals (self->frames, &stack->frames[start], end - start);
    }
    return self->frames;
}

/* The stacks share one value for each index, from @indexes. */
static json_t *
convert_stack_to_json (PerfcFolding *self, const PerfcStack *stack, const json_t *indexes)
{
    const GArray *frames = perfc_folding_apply (self, stack);
    if (frames->len == stack->depth && memcmp (frames->data, stack->frames, stack->depth * sizeof (guint)) == 0)
        return json_null ();
    json_t *list = json_array ();
    for (guint level = 0; level < frames->len; level++)
        json_array_append (list, json_array_get (indexes, g_array_index (frames, guint, level)));
    return list;
}

json_t *
perfc_folding_to_json (const PerfcProfiles *profiles)
{
    g_autoptr (PerfcFolding) self = perfc_folding_new (profiles->frames);
    json_t *names = json_array (), *indexes = json_array (), *result = json_pack ("{so}", "names", names);
    for (guint i = 0; i < self->names->len; i++) {
        json_array_append_new (indexes, json_integer (i));
        if (i >= self->original_count)
            json_array_append_new (names, json_string (self->names->pdata[i]));
    }
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        const GArray *stacks = profiles->kinds[kind].stacks;
        json_t *list = json_array ();
        for (guint i = 0; i < stacks->len; i++)
            json_array_append_new (list, convert_stack_to_json (self, perfc_stacks_at (stacks, i), indexes));
        json_object_set_new (result, perfc_profile_kinds[kind].report_key, list);
    }
    json_decref (indexes);
    return result;
}
