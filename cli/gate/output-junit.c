/* The verdict as JUnit XML: a test case for each rule, with a failure for a regression, an error for no
 * verdict, and a skip for a default rule that could not be applied. */
#include "cli/gate/outputs.h"
#include "cli/gate/wording.h"
#include "counters/base/text.h"

/* XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static char *
escape (const char *text, bool is_safe)
{
    g_autoptr (GString) safe = g_string_new (is_safe ? text : nullptr);
    if (!is_safe)
        perfc_text_append_safe (safe, text);
    g_string_replace (safe, "\xEF\xBF\xBE", "\\ufffe", 0);
    g_string_replace (safe, "\xEF\xBF\xBF", "\\uffff", 0);
    return g_markup_escape_text (safe->str, -1);
}

/* @element is null for a pass. */
static void
append_case (GString *out, const char *name, const char *element, const char *message, const char *safe_body)
{
    g_autofree char *escaped_name = escape (name, false);
    g_string_append_printf (out, "    <testcase classname=\"perfc\" name=\"%s\"%s>\n", escaped_name,
                            element ? "" : "/");
    if (!element)
        return;
    g_autofree char *escaped_message = escape (message, false), *body = escape (safe_body, true);
    g_string_append_printf (out, "      <%s message=\"%s\">%s</%s>\n    </testcase>\n", element,
                            escaped_message, body, element);
}

static void
append_finding (GString *out, const PerfcFinding *finding)
{
    g_autofree char *rule = perfc_finding_rule (finding);
    g_autofree char *name = g_strjoin (" ", finding->figure, finding->limit_operator ? rule : nullptr, nullptr);
    g_autoptr (GString) body = g_string_new (nullptr);
    const char *element = finding->skip_reason ? "skipped" : nullptr;
    if (finding->reason) {
        element = finding->status == PERFC_STATUS_REGRESSION ? "failure" : "error";
        perfc_finding_append_reason (body, finding);
    }
    append_case (out, name, element, finding->reason ? finding->reason : finding->skip_reason, body->str);
}

void
perfc_verdict_append_junit (GString *out, const PerfcVerdict *verdict)
{
    g_autoptr (GPtrArray) cases = g_ptr_array_new ();
    for (guint i = 0; i < verdict->findings->len; i++) {
        PerfcFinding *finding = verdict->findings->pdata[i];
        if (finding->status != PERFC_STATUS_NOT_GATED || finding->skip_reason)
            g_ptr_array_add (cases, finding);
    }
    guint n_problems = verdict->problem != nullptr;
    g_string_append_printf (out,
                            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                            "  <testsuite name=\"perfc check\" tests=\"%u\" failures=\"%u\" errors=\"%u\">\n",
                            cases->len + n_problems, perfc_verdict_count (verdict, PERFC_STATUS_REGRESSION),
                            perfc_verdict_count (verdict, PERFC_STATUS_NO_VERDICT) + n_problems);
    if (verdict->problem) {
        g_autoptr (GString) body = g_string_new (nullptr); /* GitLab shows the body, and not the message. */
        perfc_text_line (body, "%s", verdict->problem);
        append_case (out, "run", "error", verdict->problem, body->str);
    }
    for (guint i = 0; i < cases->len; i++)
        append_finding (out, cases->pdata[i]);
    g_string_append (out, "  </testsuite>\n</testsuites>\n");
}
