#include "oracles/judges/backends/declared.h"

#include "oracles/judges/values/closeness.h"

#include <math.h>

/* The last call has the first word. */
static const oc_declaration *find(const oc_trial *trial, const oc_request *claim, oc_aspect aspect,
                                  unsigned dtypes)
{
    const GArray *declarations = trial->plan->declarations;
    if (!declarations || !oc_target_is_vendors(claim->target))
        return NULL;
    for (int call = claim->calls ? claim->calls : (int)trial->calls->len; call-- > 0;)
        for (oc_dtype dtype = 0; dtype < OC_DTYPE_COUNT; dtype++) {
            const char *op = ((const oc_value *)trial->calls->pdata[call])->text;
            const oc_declaration *found =
                dtypes & 1U << dtype ? oc_declarations_find(declarations, aspect, op, dtype) : NULL;
            if (found && !(aspect == OC_ASPECT_SUPPORT && found->is_yes))
                return found;
        }
    return NULL;
}

static unsigned column_of(const oc_trial *trial, const oc_request *claim)
{
    return 1U << oc_case_column(trial->plan->catalog, claim->c);
}

const oc_declaration *oc_declared_gap(const oc_trial *trial, const oc_request *claim)
{
    return trial->plan->declarations ? find(trial, claim, OC_ASPECT_SUPPORT,
                                            oc_case_dtypes(claim->c) | column_of(trial, claim))
                                     : NULL;
}

const oc_declaration *oc_declared_strides(const oc_trial *trial, const oc_request *claim)
{
    return trial->plan->declarations
               ? find(trial, claim, OC_ASPECT_STRIDES, column_of(trial, claim))
               : NULL;
}

void oc_declared_note(oc_trial *trial, const oc_request *claim, const oc_declaration *declaration,
                      bool is_needed)
{
    oc_verdict_note(trial->verdict, claim->target, is_needed ? OC_LINE_NEEDED : OC_LINE_APPLIED,
                    declaration->line);
}

static bool lie_within(const oc_elements *real, const oc_elements *claimed, double rtol,
                       double atol)
{
    for (int64_t i = 0; i < real->count; i++) {
        oc_number expected = oc_elements_at(real, i), observed = oc_elements_at(claimed, i);
        long double size = oc_number_distance(expected, (oc_number){0});
        long double allowed = atol + (isfinite(size) ? rtol * size : 0);
        if (oc_number_distance(expected, observed) > allowed &&
            !oc_numbers_agree(expected, observed, real->dtype, 0))
            return false;
    }
    return true;
}

bool oc_declared_tolerance_covers(oc_trial *trial, const oc_request *claim, const oc_elements *real,
                                  const oc_elements *claimed, bool is_needed)
{
    const oc_plan *plan = trial->plan;
    const oc_declaration *declared = find(trial, claim, OC_ASPECT_TOLERANCE, 1U << real->dtype);
    if (declared)
        oc_declared_note(trial, claim, declared, is_needed);
    if (!is_needed)
        return true;
    return (declared && lie_within(real, claimed, declared->relative, declared->absolute)) ||
           (plan->rtol + plan->atol > 0 && lie_within(real, claimed, plan->rtol, plan->atol));
}
