#include "mono-profiler/engines/heap-names.h"

#include <mono/metadata/attrdefs.h>
#include <unistd.h>

#include "mono-profiler/metrics/stats.h"

constexpr int MAX_STRUCT_DEPTH = 16;

typedef struct {
    uint32_t offset;
    char *name;
} ReferenceField;

static void
clear_field (void *field)
{
    g_free (((ReferenceField *) field)->name);
}

static GArray *
create_field_list (void)
{
    GArray *fields = g_array_new (FALSE, FALSE, sizeof (ReferenceField));
    g_array_set_clear_func (fields, clear_field);
    return fields;
}

static char *
get_class_name (MonoClass *klass)
{
    char *name = mono.type_get_name (mono.class_get_type (klass)), *copy = g_strdup (name);
    mono.free (name);
    return copy;
}

/* The backing field of an automatic property is named after the property. */
static char *
join_field_name (const char *prefix, MonoClassField *field)
{
    static const char suffix[] = ">k__BackingField";
    const char *name = mono.field_get_name (field);
    bool is_backing_field = name[0] == '<' && g_str_has_suffix (name, suffix);
    size_t length = strlen (name) - (is_backing_field ? sizeof suffix : 0);
    return g_strdup_printf ("%s%s%.*s", prefix, *prefix ? "." : "", (int) length, name + is_backing_field);
}

static void add_instance_fields (GArray *fields, MonoClass *klass, const char *prefix, uint32_t base,
                                 int depth);

/* NOLINTBEGIN(misc-no-recursion): MAX_STRUCT_DEPTH bounds it */
/* Adds @field, which is at @offset, or the references in it if it is a struct. */
static void
add_field (GArray *fields, MonoClassField *field, const char *prefix, uint32_t offset, int depth)
{
    MonoType *type = mono.field_get_type (field);
    if (type && mono.type_is_reference (type)) {
        g_array_append_vals (fields, &(ReferenceField){ offset, join_field_name (prefix, field) }, 1);
    } else if (type && mono.type_is_struct (type) && depth < MAX_STRUCT_DEPTH) {
        /* The offsets in a struct are those of its boxed form. */
        g_autofree char *name = join_field_name (prefix, field);
        add_instance_fields (fields, mono.class_from_mono_type (type), name,
                             offset - (uint32_t) sizeof (MonoObject), depth + 1);
    }
}

static void
add_instance_fields (GArray *fields, MonoClass *klass, const char *prefix, uint32_t base, int depth)
{
    for (; klass; klass = mono.class_get_parent (klass)) {
        void *iterator = nullptr;
        for (MonoClassField *field; (field = mono.class_get_fields (klass, &iterator));)
            if (!(mono.field_get_flags (field) & MONO_FIELD_ATTR_STATIC))
                add_field (fields, field, prefix, base + mono.field_get_offset (field), depth);
    }
}
/* NOLINTEND(misc-no-recursion) */

static void
append_type (GString *dump, MonoClass *klass)
{
    g_autofree char *name = klass ? get_class_name (klass) : g_strdup ("(other)");
    g_autoptr (GArray) fields = create_field_list ();
    if (klass && mono.class_get_rank (klass) == 0)
        add_instance_fields (fields, klass, "", 0, 0);
    else if (klass && mono.class_is_valuetype (mono.class_get_element_class (klass)))
        add_instance_fields (fields, mono.class_get_element_class (klass), "", -(uint32_t) sizeof (MonoObject),
                             0);

    perfc_heap_dump_append_number (dump, PERFC_HEAP_RECORD_TYPE);
    perfc_heap_dump_append_string (dump, name);
    perfc_heap_dump_append_number (dump, fields->len);
    for (guint i = 0; i < fields->len; i++) {
        const ReferenceField *field = &g_array_index (fields, ReferenceField, i);
        perfc_heap_dump_append_number (dump, field->offset / PERFC_HEAP_WORD_SIZE);
        perfc_heap_dump_append_string (dump, field->name);
    }
}

/* Null if no field has a reference at the root's offset. */
static char *
find_static_name (const PerfcHeapRootSource *root)
{
    g_autofree char *class_name =
        get_class_name (root->field ? mono.field_get_parent (root->field) : root->klass);
    g_autoptr (GArray) fields = create_field_list ();
    if (root->field)
        add_field (fields, root->field, class_name, 0, 0);
    void *iterator = nullptr;
    for (MonoClassField *field; !root->field && (field = mono.class_get_fields (root->klass, &iterator));) {
        uint32_t flags = mono.field_get_flags (field) & (MONO_FIELD_ATTR_STATIC | MONO_FIELD_ATTR_LITERAL);
        /* The offset of a thread static is -1, so it fails this test. */
        if (flags == MONO_FIELD_ATTR_STATIC && mono.field_get_offset (field) <= root->offset)
            add_field (fields, field, class_name, mono.field_get_offset (field), 0);
    }
    for (guint i = 0; i < fields->len; i++)
        if (g_array_index (fields, ReferenceField, i).offset == root->offset)
            return g_strdup (g_array_index (fields, ReferenceField, i).name);
    return nullptr;
}

static char *
get_thread_name (const PerfcHeapRootSource *root)
{
    if (root->thread_name[0] || root->thread_id == 0)
        return g_strdup (root->thread_name);
    return root->thread_id == getpid () ? g_strdup ("Main") : g_strdup_printf ("thread %d", root->thread_id);
}

static void
append_root (GString *dump, const PerfcHeapRootSource *root)
{
    g_autofree char *name = root->klass || root->field ? find_static_name (root) : g_strdup ("");
    g_autofree char *thread = get_thread_name (root);
    const char *domain = root->domain ? mono.domain_get_friendly_name (root->domain) : nullptr;
    perfc_heap_dump_append_number (dump, PERFC_HEAP_RECORD_ROOT);
    perfc_heap_dump_append_number (dump, root->kind);
    perfc_heap_dump_append_string (dump, name ? name : "(unknown field)");
    perfc_heap_dump_append_string (dump, domain ? domain : "");
    perfc_heap_dump_append_string (dump, thread);
}

static void
append_warning (GString *dump, const char *text)
{
    perfc_heap_dump_append_number (dump, PERFC_HEAP_RECORD_WARNING);
    perfc_heap_dump_append_string (dump, text);
}

static void
append_layout_warning (GString *dump, bool is_located, const char *roots)
{
    g_autofree char *text = g_strdup_printf (
        "%s are listed as \"runtime\": their layout in this Mono could not be verified", roots);
    if (!is_located)
        append_warning (dump, text);
}

void
perfc_heap_names_append (GString *dump, const PerfcHeapWalk *walk)
{
    for (uint32_t i = 0; i < walk->class_count; i++)
        append_type (dump, walk->classes[i]);
    for (uint32_t i = 0; i < walk->root_count; i++)
        append_root (dump, &walk->roots[i]);
    const PerfcRootLayout *layout = &walk->layout;
    append_layout_warning (dump, layout->vtables_index, "Statics");
    append_layout_warning (dump, layout->thread_class && layout->special_statics_index, "Thread statics");
    append_layout_warning (dump, layout->thread_class && layout->stack_pointer_index, "Stacks");
    if (perfc_stat_get (PERFC_STAT_INTERPRETED_METHODS) > 0)
        append_warning (dump, "Objects that only the locals of interpreted methods hold may be missing");
}
