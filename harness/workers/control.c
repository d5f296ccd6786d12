#include "harness/workers/control.h"

#include "cases/model/call.h"
#include "cases/notation/notation.h"
#include "oracles/judges/backends/general.h"
#include "oracles/judges/skip_reason.h"

static bool shows_fault(const oc_verdict *verdict, const oc_lane *lane)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const oc_finding *finding = verdict->findings->pdata[i];
        if (g_str_equal(oc_kind_names[finding->kind], lane->control_kind) &&
            oc_finding_lane(finding) == lane)
            return true;
    }
    return false;
}

/* NULL where the device is to blame, which the device pool reports, or where the release lacks the
 * lane, so that each case is a counted skip. */
static char *explain_miss(const oc_verdict *verdict)
{
    if (verdict->findings->len > 0)
        return g_strdup(((const oc_finding *)verdict->findings->pdata[0])->observed);
    if (verdict->skipped->len == 0)
        return g_strdup("it reports no mismatch");
    const oc_skipped *skipped = &g_array_index(verdict->skipped, oc_skipped, 0);
    return g_str_equal(skipped->reason, OC_RETIRED_REASON) ||
                   g_str_equal(skipped->reason, OC_NOT_IN_RELEASE)
               ? NULL
               : g_strdup_printf("%s (%s)", skipped->reason, skipped->example);
}

bool oc_control_run(oc_worker *worker, const oc_plan *plan, oc_target target, char **blindness,
                    GError **error)
{
    oc_template *template = oc_worker_template(worker);
    /* No rule or recording speaks of these operators, so the CPU must stand in. Nor need a device
     * have float64, without which its cases are counted skips. */
    if (target.is_absent || oc_template_settings(template)->recording ||
        target.lane->output == OC_YIELDS_DERIVATIVES)
        target = (oc_target){target.lane, g_intern_static_string("cpu")};
    g_autoptr(oc_case) c = oc_case_parse(target.lane->control_case, error);
    g_autoptr(oc_catalog) catalog =
        c ? oc_template_catalog(template, json_pack("[s]", oc_case_op(c)), error) : NULL;
    if (!catalog)
        return false;
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(oc_target));
    oc_targets_add(targets, target);
    g_autoptr(oc_verdict) verdict =
        oc_worker_judge(worker, &(oc_plan){catalog, targets, plan->rules}, c, error);
    if (!verdict)
        return false;
    g_autofree char *miss = shows_fault(verdict, target.lane) ? NULL : explain_miss(verdict);
    *blindness = miss
                     ? g_strdup_printf("the %s lane misses the fault of its control case on %s: %s",
                                       target.lane->name, target.device, miss)
                     : NULL;
    return true;
}

bool oc_control_find_general(oc_worker *worker, const oc_plan *plan, oc_target target,
                             GError **error)
{
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(oc_target));
    oc_targets_add(targets, target);
    oc_plan own = oc_plan_for_targets(plan, targets);
    own.general = NULL;
    for (const char *const *text = oc_general_cases; *text; text++) {
        g_autoptr(oc_case) c = oc_case_parse(*text, NULL);
        g_autoptr(oc_verdict) verdict = oc_worker_judge(worker, &own, c, error);
        if (!verdict)
            return false;
        oc_general_collect(verdict, plan->general);
    }
    return true;
}

/* After other errors on the CPU, the probe's own test of the compiler is enough. */
static bool may_be_toolchain(const oc_finding *finding, oc_target target)
{
    bool may_have_built = !g_str_equal(finding->device, "cpu") ||
                          g_strcmp0(finding->exception, "CppCompileError") == 0;
    return oc_lane_has(target.lane, OC_LANE_BUILDS_KERNELS) &&
           oc_finding_lane(finding) == target.lane &&
           g_str_equal(finding->device, oc_device_type(target.device)) &&
           (oc_finding_is_death(finding) || (finding->kind == OC_KIND_REJECTS && may_have_built));
}

bool oc_control_recheck(oc_template *template, const oc_plan *plan, const oc_verdict *verdict,
                        GError **error)
{
    for (guint t = 0; t < plan->targets->len; t++) {
        oc_target target = g_array_index(plan->targets, oc_target, t);
        bool is_in_doubt = false;
        for (guint i = 0; i < verdict->findings->len; i++)
            is_in_doubt |= may_be_toolchain(verdict->findings->pdata[i], target);
        if (!is_in_doubt)
            continue;
        g_autoptr(oc_worker) worker = oc_worker_new_control(template);
        g_autofree char *blindness = NULL;
        if (!oc_control_run(worker, plan, target, &blindness, error))
            return false;
        if (blindness)
            return oc_fail(error, OC_ERROR_ENVIRONMENT, "the toolchain has stopped working: %s",
                           blindness);
    }
    return true;
}
