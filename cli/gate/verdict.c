#include "cli/gate/verdict.h"

#include <math.h>

static void
finding_free (void *data)
{
    PerfcFinding *finding = data;
    g_free (finding->figure);
    g_free (finding->reason);
    g_free (finding->note);
    g_free (finding->skip_reason);
    g_clear_pointer (&finding->growth, g_array_unref);
    g_free (finding);
}

PerfcVerdict *
perfc_verdict_new (void)
{
    PerfcVerdict *self = g_new0 (PerfcVerdict, 1);
    self->findings = g_ptr_array_new_with_free_func (finding_free);
    return self;
}

void
perfc_verdict_free (PerfcVerdict *self)
{
    g_ptr_array_unref (self->findings);
    g_free (self->problem);
    g_free (self->mismatch);
    g_free (self);
}

PerfcFinding *
perfc_verdict_add (PerfcVerdict *self, const char *figure, PerfcUnit unit)
{
    PerfcFinding *finding = g_new (PerfcFinding, 1);
    *finding = (PerfcFinding){ g_strdup (figure),
                               unit,
                               .bound = PERFC_UNKNOWN,
                               .before = PERFC_UNKNOWN,
                               .after = PERFC_UNKNOWN,
                               .change = PERFC_UNKNOWN,
                               .p = NAN };
    g_ptr_array_add (self->findings, finding);
    return finding;
}

void
perfc_finding_set (PerfcFinding *self, PerfcStatus status, const char *reason_format, ...)
{
    va_list arguments;
    va_start (arguments, reason_format);
    self->status = status;
    g_free (self->reason);
    self->reason = g_strdup_vprintf (reason_format, arguments);
    va_end (arguments);
}

void
perfc_finding_skip (PerfcFinding *self, const char *reason)
{
    self->skip_reason = g_strdup (reason);
}

guint
perfc_verdict_count (const PerfcVerdict *self, PerfcStatus status)
{
    guint count = 0;
    for (guint i = 0; i < self->findings->len; i++)
        count += ((const PerfcFinding *) self->findings->pdata[i])->status == status;
    return count;
}

PerfcStatus
perfc_verdict_status (const PerfcVerdict *self)
{
    if (perfc_verdict_count (self, PERFC_STATUS_REGRESSION) > 0)
        return PERFC_STATUS_REGRESSION;
    return self->problem || perfc_verdict_count (self, PERFC_STATUS_NO_VERDICT) > 0 ? PERFC_STATUS_NO_VERDICT
                                                                                    : PERFC_STATUS_PASS;
}

int
perfc_verdict_exit_status (const PerfcVerdict *self)
{
    PerfcStatus status = perfc_verdict_status (self);
    return status == PERFC_STATUS_REGRESSION   ? PERFC_EXIT_REGRESSION
           : status == PERFC_STATUS_NO_VERDICT ? PERFC_EXIT_NO_VERDICT
                                               : 0;
}
