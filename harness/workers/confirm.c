#include "harness/workers/confirm.h"

#include "cases/notation/notation.h"
#include "harness/workers/control.h"
#include "harness/workers/stop.h"
#include "harness/workers/torch_devices.h"
#include "oracles/findings/causes.h"
#include "oracles/judges/later_calls.h"
#include "oracles/judges/skip_reason.h"
#include "oracles/judges/trial_state.h"

enum { ATTEMPTS = 3 };

static bool is_of_target(const oc_finding *finding, oc_target target)
{
    return g_str_equal(finding->device, oc_device_type(target.device)) &&
           g_str_equal(finding->lane, target.lane->name);
}

/* Only what shows the findings: the other lanes would cost time and prove nothing. */
static GArray *list_targets(const oc_plan *plan, const GPtrArray *findings)
{
    GArray *targets = g_array_new(false, false, sizeof(oc_target));
    for (guint i = 0; i < findings->len; i++)
        for (guint t = 0; t < plan->targets->len; t++) {
            oc_target target = g_array_index(plan->targets, oc_target, t);
            oc_target eager = oc_eager_request(&(oc_request){.target = target}).target;
            if (is_of_target(findings->pdata[i], target))
                oc_targets_add(targets, target);
            else if (is_of_target(findings->pdata[i], eager))
                oc_targets_add(targets, eager);
        }
    return targets;
}

oc_verdict *oc_judge_independently(oc_template *template, const oc_plan *plan, const oc_case *c,
                                   GError **error)
{
    g_autoptr(oc_worker) worker = oc_worker_new_independent(template);
    g_autoptr(oc_verdict) verdict = oc_worker_judge(worker, plan, c, error);
    return verdict && oc_control_recheck(template, plan, verdict, error) ? g_steal_pointer(&verdict)
                                                                         : NULL;
}

static oc_verdict *judge_afresh(oc_template *template, const oc_plan *plan, const oc_case *c,
                                const GPtrArray *findings, GError **error)
{
    g_autoptr(GArray) targets = list_targets(plan, findings);
    oc_plan narrowed = oc_plan_for_targets(plan, targets);
    bool has_crash = false;
    for (guint i = 0; i < findings->len; i++)
        has_crash |= ((const oc_finding *)findings->pdata[i])->kind == OC_KIND_CRASH;
    /* Forks share their heap layout, on which a wild access may depend. */
    g_autoptr(oc_template) fresh = NULL;
    if (has_crash) {
        g_autoptr(GError) failure = NULL;
        fresh = oc_template_start(oc_template_settings(template), targets, &failure);
        if (!fresh) {
            if (!oc_stop_was_requested())
                g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
    return oc_judge_independently(fresh ? fresh : template, &narrowed, c, error);
}

static void demote_to_skip(oc_verdict *verdict, oc_finding *finding)
{
    oc_target target = {oc_finding_lane(finding), g_intern_string(finding->device)};
    oc_verdict_skip(verdict, target, "a mismatch, but not when compiled alone",
                    g_strjoin("\n", finding->observed, finding->detail, NULL));
    g_ptr_array_remove(verdict->findings, finding);
}

/* A device that is failing can give wrong answers without any error. */
static void drop_those_of_failed_devices(oc_template *template, const oc_plan *plan,
                                         oc_verdict *verdict)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    for (guint t = 0; t < plan->targets->len; t++) {
        oc_target target = g_array_index(plan->targets, oc_target, t);
        const oc_device *gpu =
            oc_device_pool_gpu(oc_template_settings(template)->device_pool, target.device);
        for (guint i = verdict->findings->len; gpu && i-- > 0;) {
            const oc_finding *finding = verdict->findings->pdata[i];
            if (!g_str_equal(finding->device, gpu->type))
                continue;
            if (g_hash_table_add(checked, (oc_device *)gpu))
                oc_device_check_after(template, gpu, finding->case_text);
            if (!oc_device_retirement(gpu))
                continue;
            oc_verdict_skip(verdict, (oc_target){oc_finding_lane(finding), target.device},
                            OC_RETIRED_REASON, g_strdup(finding->observed));
            g_ptr_array_remove_index(verdict->findings, i);
        }
    }
}

/* `unseen` holds those of the verdict's findings that have this case. */
static bool confirm_case(oc_template *template, const oc_plan *plan, const oc_case *c,
                         GPtrArray *unseen, oc_verdict *verdict, GError **error)
{
    for (int attempt = 0; attempt < ATTEMPTS && unseen->len > 0; attempt++) {
        g_autoptr(oc_verdict) again = judge_afresh(template, plan, c, unseen, error);
        if (!again)
            return false;
        for (guint i = unseen->len; i-- > 0;) {
            oc_finding *finding = unseen->pdata[i];
            oc_finding *repeated = oc_findings_claim(again->findings, finding);
            if (!repeated || attempt > 0)
                finding->status = OC_FLAKY;
            if (!repeated)
                continue;
            if (finding->kind == OC_KIND_VALUE &&
                !g_str_equal(finding->case_text, repeated->case_text))
                oc_restate_as_later_call(finding, repeated);
            g_autofree char *form = oc_finding_form(finding), *anew = oc_finding_form(repeated);
            finding->has_unsteady_form = !g_str_equal(form, anew);
            /* The stderr of a fresh process holds nothing from other cases. */
            g_free(finding->detail);
            finding->detail = g_steal_pointer(&repeated->detail);
            g_ptr_array_remove_index(unseen, i);
        }
    }
    for (guint i = 0; i < unseen->len; i++)
        if (!oc_finding_is_death(unseen->pdata[i]) &&
            oc_lane_compiles(oc_finding_lane(unseen->pdata[i])))
            demote_to_skip(verdict, unseen->pdata[i]);
    return true;
}

bool oc_confirm(oc_template *template, const oc_plan *plan, const oc_case *c, oc_verdict *verdict,
                GError **error)
{
    g_autofree char *own = oc_case_print(c);
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    g_ptr_array_extend(left, verdict->findings, NULL, NULL);
    while (left->len > 0) {
        /* A trial may have found some on other values or sizes. */
        const char *text = ((const oc_finding *)left->pdata[0])->case_text;
        g_autoptr(oc_case) other = g_str_equal(text, own) ? NULL : oc_case_parse(text, NULL);
        g_autoptr(GPtrArray) unseen = g_ptr_array_new();
        for (guint i = 0; i < left->len; i++)
            if (g_str_equal(((const oc_finding *)left->pdata[i])->case_text, text))
                g_ptr_array_add(unseen, g_ptr_array_steal_index(left, i--));
        if (!confirm_case(template, plan, other ? other : c, unseen, verdict, error))
            return false;
    }
    drop_those_of_failed_devices(template, plan, verdict);
    return true;
}
