#include "counters/model/thread-dump.h"

#include <jansson.h>

#include "counters/base/file.h"

static void
clear_thread (void *thread)
{
    g_free (((PerfcDumpThread *) thread)->name);
}

static void
clear_method (void *data)
{
    PerfcDumpMethod *method = data;
    g_free (method->name);
    g_free (method->module);
}

PerfcThreadDump *
perfc_thread_dump_new (void)
{
    PerfcThreadDump *self = g_new (PerfcThreadDump, 1);
    *self = (PerfcThreadDump){
        .pause_ns = PERFC_UNKNOWN,
        .threads = g_array_new (FALSE, FALSE, sizeof (PerfcDumpThread)),
        .methods = g_array_new (FALSE, FALSE, sizeof (PerfcDumpMethod)),
        .stacks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
        .monitor_types = g_ptr_array_new_with_free_func (g_free),
        .deadlocks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
        .warnings = g_ptr_array_new_with_free_func (g_free),
    };
    g_array_set_clear_func (self->threads, clear_thread);
    g_array_set_clear_func (self->methods, clear_method);
    return self;
}

void
perfc_thread_dump_free (PerfcThreadDump *self)
{
    g_free (self->name);
    g_array_unref (self->threads);
    g_array_unref (self->methods);
    g_ptr_array_unref (self->stacks);
    g_ptr_array_unref (self->monitor_types);
    g_ptr_array_unref (self->deadlocks);
    g_ptr_array_unref (self->warnings);
    g_free (self);
}

const char *
perfc_dump_state_get_name (PerfcDumpState state)
{
    static const char *const names[PERFC_N_DUMP_STATES] = { "running", "blocked", "waiting", "suspended" };
    return names[state];
}

/* The encoding has one array for each record, with its members in order. A stack is a flat list of its frames'
 * members. */
#define DUMP_FORMAT "[I,o,I,I,b,o,o,o,o,o,o]"
#define THREAD_FORMAT "[I,o,i,b,I,I,I,i,i,i,I]"
#define METHOD_FORMAT "[o,o,I]"

static json_t *
encode_text (const char *text)
{
    g_autofree char *valid = g_utf8_make_valid (text, -1);
    return json_string_nocheck (valid);
}

static json_t *
encode_texts (const GPtrArray *texts)
{
    json_t *list = json_array ();
    for (guint i = 0; i < texts->len; i++)
        json_array_append_new (list, encode_text (texts->pdata[i]));
    return list;
}

/* The elements of each array consist of 32-bit integers. */
static json_t *
encode_integer_arrays (const GPtrArray *arrays)
{
    json_t *list = json_array ();
    for (guint i = 0; i < arrays->len; i++) {
        GArray *array = arrays->pdata[i];
        json_t *integers = json_array ();
        for (size_t j = 0; j < array->len * (g_array_get_element_size (array) / sizeof (int32_t)); j++)
            json_array_append_new (integers, json_integer (g_array_index (array, int32_t, j)));
        json_array_append_new (list, integers);
    }
    return list;
}

static int
append_bytes (const char *bytes, size_t size, void *out)
{
    g_string_append_len (out, bytes, (gssize) size);
    return 0;
}

GString *
perfc_thread_dump_encode (const PerfcThreadDump *self)
{
    json_t *threads = json_array (), *methods = json_array ();
    for (guint i = 0; i < self->threads->len; i++) {
        const PerfcDumpThread *thread = perfc_thread_dump_get_thread (self, (int) i);
        json_array_append_new (threads,
                               json_pack (THREAD_FORMAT, thread->id, encode_text (thread->name), thread->state,
                                          thread->delays_pause, thread->cpu_ns, thread->recent_cpu_ns,
                                          thread->recent_wall_ns, thread->stack_index, thread->monitor_index,
                                          thread->owner_index, thread->wait_ns));
    }
    for (guint i = 0; i < self->methods->len; i++) {
        const PerfcDumpMethod *method = &g_array_index (self->methods, PerfcDumpMethod, i);
        json_array_append_new (methods, json_pack (METHOD_FORMAT, encode_text (method->name),
                                                   encode_text (method->module), (json_int_t) method->token));
    }
    json_t *json = json_pack (DUMP_FORMAT, self->pid, encode_text (self->name), self->profiled_ns,
                              self->pause_ns, self->is_shutting_down, threads, methods,
                              encode_integer_arrays (self->stacks), encode_texts (self->monitor_types),
                              encode_integer_arrays (self->deadlocks), encode_texts (self->warnings));
    GString *payload = g_string_new (nullptr);
    json_dump_callback (json, append_bytes, payload, JSON_COMPACT);
    json_decref (json);
    return payload;
}

static char *
decode_text (const json_t *text)
{
    return g_strdup (json_is_string (text) ? json_string_value (text) : "");
}

static void
decode_texts (const json_t *list, GPtrArray *texts)
{
    for (size_t i = 0; i < json_array_size (list); i++)
        g_ptr_array_add (texts, decode_text (json_array_get (list, i)));
}

/* An element has @width integers, of which the first is an index below @index_limit. */
static bool
decode_integer_arrays (const json_t *list, guint width, size_t index_limit, GPtrArray *arrays)
{
    for (size_t i = 0; i < json_array_size (list); i++) {
        const json_t *integers = json_array_get (list, i);
        GArray *array = g_array_new (FALSE, FALSE, width * sizeof (int32_t));
        g_ptr_array_add (arrays, g_array_set_size (array, (guint) json_array_size (integers) / width));
        for (guint j = 0; j < array->len * width; j++) {
            json_int_t value = json_integer_value (json_array_get (integers, j));
            if (j % width == 0 && (size_t) value >= index_limit)
                return false;
            g_array_index (array, int32_t, j) = (int32_t) value;
        }
    }
    return true;
}

static bool
decode_methods (PerfcThreadDump *self, const json_t *list)
{
    for (size_t i = 0; i < json_array_size (list); i++) {
        json_t *name, *module;
        json_int_t token;
        if (json_unpack (json_array_get (list, i), METHOD_FORMAT, &name, &module, &token) != 0)
            return false;
        PerfcDumpMethod method = { decode_text (name), decode_text (module), (uint32_t) token };
        g_array_append_val (self->methods, method);
    }
    return true;
}

static bool
is_optional_index (int index, size_t limit)
{
    return index == -1 || (size_t) index < limit;
}

static int64_t
decode_quantity (json_int_t value)
{
    return value >= 0 ? value : PERFC_UNKNOWN;
}

static bool
decode_threads (PerfcThreadDump *self, const json_t *list)
{
    for (size_t i = 0; i < json_array_size (list); i++) {
        json_int_t id, cpu_ns, recent_cpu_ns, recent_wall_ns, wait_ns;
        int state, delays_pause, stack_index, monitor_index, owner_index;
        json_t *name;
        if (json_unpack (json_array_get (list, i), THREAD_FORMAT, &id, &name, &state, &delays_pause, &cpu_ns,
                         &recent_cpu_ns, &recent_wall_ns, &stack_index, &monitor_index, &owner_index,
                         &wait_ns) != 0 ||
            state < 0 || state >= PERFC_N_DUMP_STATES ||
            (state == PERFC_DUMP_BLOCKED) != (monitor_index >= 0) ||
            !is_optional_index (stack_index, self->stacks->len) ||
            !is_optional_index (monitor_index, self->monitor_types->len) ||
            !is_optional_index (owner_index, json_array_size (list)))
            return false;
        PerfcDumpThread thread = { decode_quantity (id),
                                   decode_text (name),
                                   (PerfcDumpState) state,
                                   delays_pause,
                                   decode_quantity (cpu_ns),
                                   decode_quantity (recent_cpu_ns),
                                   decode_quantity (recent_wall_ns),
                                   stack_index,
                                   monitor_index,
                                   owner_index,
                                   decode_quantity (wait_ns) };
        g_array_append_val (self->threads, thread);
    }
    return true;
}

static bool
decode_dump (PerfcThreadDump *self, json_t *json)
{
    json_t *name, *threads, *methods, *stacks, *monitor_types, *deadlocks, *warnings;
    json_int_t pid, profiled_ns, pause_ns;
    int is_shutting_down;
    if (json_unpack (json, DUMP_FORMAT, &pid, &name, &profiled_ns, &pause_ns, &is_shutting_down, &threads,
                     &methods, &stacks, &monitor_types, &deadlocks, &warnings) != 0)
        return false;
    self->pid = decode_quantity (pid);
    self->name = decode_text (name);
    self->profiled_ns = decode_quantity (profiled_ns);
    self->pause_ns = decode_quantity (pause_ns);
    self->is_shutting_down = is_shutting_down;
    decode_texts (monitor_types, self->monitor_types);
    decode_texts (warnings, self->warnings);
    return decode_methods (self, methods) &&
           decode_integer_arrays (stacks, 2, self->methods->len, self->stacks) &&
           decode_threads (self, threads) &&
           decode_integer_arrays (deadlocks, 1, self->threads->len, self->deadlocks);
}

PerfcThreadDump *
perfc_thread_dump_decode (const GString *payload, GError **error)
{
    PerfcThreadDump *self = perfc_thread_dump_new ();
    json_t *json = json_loadb (payload->str, payload->len, 0, nullptr);
    bool is_valid = json && decode_dump (self, json);
    json_decref (json);
    if (is_valid)
        return self;
    perfc_thread_dump_free (self);
    perfc_fail (error, PERFC_ERROR_CORRUPT, "its thread dump of %zu bytes is malformed", payload->len);
    return nullptr;
}
