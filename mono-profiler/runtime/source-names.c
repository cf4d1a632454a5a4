/* What the compilers generate for a method M:
 *
 *                     Roslyn                              mcs
 *     state machine   class <M>d__3                       class <M>c__async0 or <M>c__Iterator0
 *     closure         class <>c or <>c__DisplayClass3_0   class <M>c__AnonStorey0
 *     lambda          <M>b__3_0 or <M>b__0                <M>m__0, or <>m__0 in a generated class
 *     local function  <M>g__Name|3_0
 *
 * M may itself be a generated name: <<Main>b__0>d is the state machine of an async lambda. */
#include "mono-profiler/runtime/source-names.h"

#include <string.h>

#define DIGITS "0123456789"

typedef struct {
    const char *start;
    size_t length;
} Span;

/* Starts zeroed, so the name is always terminated. */
typedef struct {
    PerfcName name;
    size_t length;
} Writer;

/* "<OWNER>SUFFIX". Both are empty for a name that was not generated. */
typedef struct {
    Span owner;
    Span suffix;
} GeneratedName;

static Span
make_span (const char *text)
{
    return (Span){ text, strlen (text) };
}

static void
write_span (Writer *self, Span span)
{
    for (size_t i = 0; i < span.length && self->length < sizeof self->name.text - 1; i++)
        self->name.text[self->length++] = span.start[i];
}

static void
write_text (Writer *self, const char *text)
{
    write_span (self, make_span (text));
}

static bool
has_prefix (Span span, const char *prefix)
{
    return span.length >= strlen (prefix) && memcmp (span.start, prefix, strlen (prefix)) == 0;
}

static GeneratedName
split_generated_name (Span name)
{
    int depth = 0;
    for (size_t i = 0; i < name.length && name.start[0] == '<'; i++) {
        depth += (name.start[i] == '<') - (name.start[i] == '>');
        if (depth == 0)
            return (GeneratedName){ { name.start + 1, i - 1 }, { name.start + i + 1, name.length - i - 1 } };
    }
    return (GeneratedName){ { "" }, { "" } };
}

/* The number that ends @text, or that precedes its arity. */
static Span
find_ordinal (Span text)
{
    const char *arity = memchr (text.start, '`', text.length);
    const char *end = arity ? arity : text.start + text.length, *start = end;
    while (start > text.start && (g_ascii_isdigit (start[-1]) || (start[-1] >= 'A' && start[-1] <= 'F')))
        start--; /* mcs counts in hexadecimal */
    return (Span){ start, (size_t) (end - start) };
}

bool
perfc_is_state_machine_name (const char *class_name)
{
    Span suffix = split_generated_name (make_span (class_name)).suffix;
    return has_prefix (suffix, "d") || has_prefix (suffix, "c__async") || has_prefix (suffix, "c__Iterator");
}

static bool
is_generated_for_method (const char *class_name)
{
    return perfc_is_state_machine_name (class_name) ||
           has_prefix (split_generated_name (make_span (class_name)).suffix, "c");
}

/* Writes "<A,B>" for up to @count of @names, and returns the rest. */
static const char *const *
write_type_parameters (Writer *self, const char *const *names, size_t count)
{
    size_t i = 0;
    for (; i < count && names[i]; i++) {
        write_text (self, i == 0 ? "<" : ",");
        write_text (self, names[i]);
    }
    write_text (self, i > 0 ? ">" : "");
    return names + i;
}

/* Writes the first @depth classes, and returns the type parameters that belong to deeper ones. */
static const char *const *
write_classes (Writer *self, const PerfcMetadataClass *klass, size_t depth)
{
    const char *const *type_parameters = klass->type_parameters;
    write_text (self, klass->name_space);
    for (size_t i = 0; i < depth; i++) {
        write_text (self, i > 0 ? "+" : *klass->name_space ? "." : "");
        const char *name = klass->classes[i], *arity = *type_parameters ? strrchr (name, '`') : nullptr;
        write_span (self, arity ? (Span){ name, (size_t) (arity - name) } : make_span (name));
        if (arity)
            type_parameters = write_type_parameters (self, type_parameters, strtoul (arity + 1, nullptr, 10));
    }
    return type_parameters;
}

static size_t
count_classes (const PerfcMetadataClass *klass)
{
    size_t count = 0;
    while (klass->classes[count])
        count++;
    return count;
}

PerfcName
perfc_format_class_name (const PerfcMetadataClass *klass)
{
    Writer writer = {};
    write_classes (&writer, klass, count_classes (klass));
    return writer.name;
}

/* "List`1<int>, Outer/Inner" becomes "List<int>,Outer+Inner". Roslyn passes a local function its closures by
 * reference, after the declared parameters. */
static void
write_parameters (Writer *self, const char *parameters)
{
    const char *end = parameters + strlen (parameters), *closure = strstr (parameters, "/<>c__DisplayClass");
    if (closure)
        for (end = closure; end > parameters && *end != ',';)
            end--;
    write_text (self, "(");
    for (const char *next = parameters; next < end; next++) {
        if (*next == '`')
            next += strspn (next + 1, DIGITS);
        else if (*next != ' ' || next == parameters || next[-1] != ',')
            write_span (self, (Span){ *next == '/' ? "+" : next, 1 });
    }
    write_text (self, ")");
}

/* @class_name is that of the method's class if it is generated, and empty otherwise. @depth bounds the
 * recursion. */
static void
write_member (Writer *self, Span name, Span class_name, int depth) // NOLINT(misc-no-recursion)
{
    GeneratedName generated = split_generated_name (name), closure = split_generated_name (class_name);
    bool is_local_function = has_prefix (generated.suffix, "g__");
    bool is_lambda = has_prefix (generated.suffix, "b__") || has_prefix (generated.suffix, "m__");
    if ((!is_local_function && !is_lambda) || depth == PERFC_MAX_NESTING) {
        write_span (self, name);
        return;
    }
    bool is_named_by_class = generated.owner.length == 0;
    Span owner = is_named_by_class ? closure.owner : generated.owner;
    write_member (self, owner, make_span (""), depth + 1);
    write_text (self, owner.length > 0 ? "." : "");
    if (is_local_function) {
        Span rest = { generated.suffix.start + strlen ("g__"), generated.suffix.length - strlen ("g__") };
        const char *bar = memchr (rest.start, '|', rest.length);
        write_span (self, (Span){ rest.start, bar ? (size_t) (bar - rest.start) : rest.length });
        return;
    }
    write_text (self, "{lambda#");
    if (is_named_by_class && owner.length > 0) { /* mcs numbers the lambdas of each closure from 0 */
        write_span (self, find_ordinal (closure.suffix));
        write_text (self, ".");
    }
    write_span (self, find_ordinal (generated.suffix));
    write_text (self, "}");
}

static bool
is_lambda_or_local_function (const char *name)
{
    Span suffix = split_generated_name (make_span (name)).suffix;
    return has_prefix (suffix, "b__") || has_prefix (suffix, "g__") ||
           (has_prefix (suffix, "m__") && !has_prefix (suffix, "m__Finally"));
}

/* Of a method of a state machine, after the name of its kickoff method. */
static void
write_state_machine_member (Writer *self, const PerfcMetadataMethod *method)
{
    write_text (self, method->is_async ? "{async}" : "{iterator}");
    if (strcmp (method->name, "MoveNext") == 0)
        return;
    write_text (self, ".");
    write_text (self, has_prefix (make_span (method->name), "<>m__")  ? method->name + strlen ("<>m__")
                      : has_prefix (make_span (method->name), "<>__") ? method->name + strlen ("<>__")
                                                                      : method->name);
    write_parameters (self, method->parameters);
}

PerfcName
perfc_format_method_name (const PerfcMetadataMethod *method)
{
    Writer writer = {};
    size_t depth = count_classes (&method->klass);
    const char *class_name = method->klass.classes[depth - 1];
    bool is_nested_function = is_lambda_or_local_function (method->name);
    bool is_state_machine = depth > 1 && !is_nested_function && perfc_is_state_machine_name (class_name);
    if (is_state_machine && method->kickoff_name) {
        write_text (&writer, method->kickoff_name);
        write_state_machine_member (&writer, method);
        return writer.name;
    }

    size_t declared_depth = depth;
    while ((is_nested_function || is_state_machine) && declared_depth > 1 &&
           is_generated_for_method (method->klass.classes[declared_depth - 1]))
        declared_depth--;
    const char *const *remaining_parameters = write_classes (&writer, &method->klass, declared_depth);
    write_text (&writer, ".");
    if (is_state_machine) {
        write_member (&writer, split_generated_name (make_span (class_name)).owner, make_span (""), 0);
        write_type_parameters (&writer, remaining_parameters, SIZE_MAX);
        write_text (&writer, "(...)");
        write_state_machine_member (&writer, method);
    } else {
        write_member (&writer, make_span (method->name), make_span (declared_depth < depth ? class_name : ""),
                      0);
        write_type_parameters (&writer, method->type_parameters, SIZE_MAX);
        write_parameters (&writer, method->parameters);
    }
    return writer.name;
}
