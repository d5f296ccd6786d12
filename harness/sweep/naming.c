#include "harness/sweep/naming.h"

#include "cases/notation/notation.h"
#include "harness/replay/reduce.h"
#include "harness/workers/confirm.h"
#include "harness/workers/stop.h"
#include "oracles/findings/causes.h"
#include "oracles/judges/backends/general.h"

/* A case from a file keeps the id that a baseline lists for it, and stays whole under --no-reduce.
 */
static bool needs_name(const oc_sweep_state *state, const oc_finding *finding)
{
    return oc_lane_compiles(oc_finding_lane(finding)) &&
           !oc_is_general(&state->sweep->subject->plan, finding) &&
           (!state->sweep->cases ||
            (oc_backlog_reduces() && !g_hash_table_contains(state->rows, finding->id)));
}

bool oc_naming_is_due(const oc_sweep_state *state, const oc_case *c, const oc_verdict *verdict)
{
    g_autoptr(GPtrArray) calls = verdict->findings->len ? oc_case_collect(c, OC_VALUE_CALL) : NULL;
    for (guint i = 0; i < verdict->findings->len && calls->len > 1; i++)
        if (needs_name(state, verdict->findings->pdata[i]))
            return true;
    return false;
}

/* The calls around an operator may have a defect of their own. */
static bool is_asked_for(const oc_sweep *sweep, const oc_case *reduced)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(reduced, OC_VALUE_CALL);
    bool is_selected = sweep->cases != NULL;
    for (guint i = 0; i < calls->len; i++) {
        const char *op = ((const oc_value *)calls->pdata[i])->text;
        if (oc_baseline_find_skip(sweep->baseline, op))
            return false;
        is_selected =
            is_selected || g_ptr_array_find((GPtrArray *)sweep->ops,
                                            oc_catalog_find(sweep->subject->catalog, op), NULL);
    }
    return is_selected;
}

/* One defect mostly spoils several outputs. */
static bool repeats(const GPtrArray *earlier, const oc_finding *finding)
{
    for (guint i = 0; i < earlier->len; i++)
        if (oc_findings_have_one_symptom(earlier->pdata[i], finding))
            return true;
    return false;
}

static bool is_worth_reducing(const oc_sweep_state *state, const oc_finding *finding,
                              oc_verdict *verdict)
{
    if (state->sweep->count || state->sweep->cases ||
        oc_known_programs_want(state->known_programs, finding))
        return true;
    oc_verdict_skip(
        verdict, (oc_target){oc_finding_lane(finding), g_intern_string(finding->device)},
        "a program fails as earlier ones did, and is not reduced", g_strdup(finding->case_text));
    return false;
}

bool oc_naming_reduce(const oc_sweep_state *state, oc_worker *worker, oc_verdict *verdict,
                      GPtrArray *named, GError **error)
{
    g_autoptr(GPtrArray) taken = oc_finding_list_new();
    for (guint i = 0; i < verdict->findings->len; i++) {
        const oc_finding *finding = verdict->findings->pdata[i];
        if (!needs_name(state, finding))
            continue;
        g_autoptr(oc_finding) reduced = NULL;
        if (!repeats(taken, finding) && is_worth_reducing(state, finding, verdict) &&
            !(reduced = oc_reduce_to_name(state->sweep->subject, worker, finding,
                                          state->sweep->time_limit_s > 0, error))) {
            if (*error || oc_stop_was_requested())
                return false;
            continue; /* only a prefix shows it, which has given it its id */
        }
        g_ptr_array_add(taken, g_ptr_array_steal_index(verdict->findings, i--));
        g_autoptr(oc_case) c = reduced ? oc_case_parse(reduced->case_text, NULL) : NULL;
        if (c)
            oc_known_programs_add(state->known_programs, c, reduced);
        if (c && is_asked_for(state->sweep, c) && !oc_findings_find(named, reduced->id))
            g_ptr_array_add(named, g_steal_pointer(&reduced));
    }
    return true;
}

bool oc_naming_confirm(const oc_sweep_state *state, GPtrArray *named, oc_verdict *verdict,
                       GError **error)
{
    const oc_subject *subject = state->sweep->subject;
    oc_plan plan = subject->plan;
    plan.takes_programs_whole = true;
    for (guint i = named->len; i-- > 0;) {
        g_autoptr(oc_verdict) own = oc_verdict_new();
        oc_finding *finding = g_ptr_array_steal_index(named, i);
        g_ptr_array_add(own->findings, finding);
        g_autoptr(oc_case) c = oc_case_parse(finding->case_text, NULL);
        if (!oc_confirm(subject->template, &plan, c, own, error))
            return false;
        for (guint k = 0; k < own->skipped->len; k++) {
            const oc_skipped *skipped = &g_array_index(own->skipped, oc_skipped, k);
            oc_verdict_skip(verdict, skipped->target, skipped->reason, g_strdup(skipped->example));
        }
        if (own->findings->len > 0)
            g_ptr_array_add(named, g_ptr_array_steal_index(own->findings, 0));
    }
    return true;
}
