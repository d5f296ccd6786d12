#include "oracles/judges/cross_device.h"

#include "oracles/judges/backends/declared.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/rule_oracle.h"
#include "oracles/judges/skip_reason.h"
#include "oracles/judges/values/judge.h"

bool oc_is_held_against_cpu(oc_target target)
{
    return target.lane == OC_LANE_EAGER && !g_str_equal(target.device, "cpu");
}

static bool both_returned(const oc_observation *on_cpu, const oc_observation *on_device,
                          oc_opinion *opinion)
{
    if (oc_observation_is_death(on_cpu) || oc_observation_is_death(on_device))
        return oc_opinion_skip(opinion, "eager did not finish",
                               oc_observation_is_death(on_cpu) ? on_cpu : on_device);
    const oc_observation *refusal = on_device->outcome == OC_RETURNED ? on_cpu : on_device;
    if (refusal->outcome != OC_RAISED)
        return refusal->outcome == OC_RETURNED;
    const char *skip_reason = oc_skip_reason(OC_LANE_EAGER, refusal);
    if (!skip_reason && on_cpu->outcome != on_device->outcome)
        skip_reason = "only one of the device and the CPU runs the case";
    return skip_reason ? oc_opinion_skip(opinion, skip_reason, refusal) : false;
}

static void drop_rightful_differences(const oc_ruling *on_cpu, const oc_ruling *on_device,
                                      bool strides_count, GPtrArray *findings)
{
    bool shapes_may_differ = findings->len > 0 && oc_rulings_differ(on_cpu, on_device);
    for (guint i = findings->len; i-- > 0;) {
        const oc_finding *finding = findings->pdata[i];
        bool is_shape = finding->kind == OC_KIND_SIZE || finding->kind == OC_KIND_DTYPE;
        if ((is_shape ? shapes_may_differ
                      : !(finding->kind == OC_KIND_VALUE ||
                          (strides_count && finding->kind == OC_KIND_STRIDE))) ||
            oc_ruling_is_auxiliary(on_cpu, finding->output) ||
            oc_ruling_is_auxiliary(on_device, finding->output))
            g_ptr_array_remove_index(findings, i);
    }
}

void oc_judge_against_cpu(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    oc_request reference = oc_eager_request(claim);
    const oc_observation *on_cpu = oc_trial_observe(trial, &reference);
    const oc_observation *on_device = oc_trial_observe(trial, claim);
    if (!both_returned(on_cpu, on_device, opinion))
        return;
    if (on_cpu->output_count != on_device->output_count) {
        oc_metadata_compare(on_cpu, on_device, opinion->findings);
        return;
    }
    const oc_ruling *cpu_ruling = oc_trial_ruling(trial, &reference);
    const oc_ruling *device_ruling = oc_trial_ruling(trial, claim);
    for (int i = 0; i < on_cpu->output_count; i++)
        if (on_cpu->outputs[i].dtype && on_device->outputs[i].dtype)
            oc_metadata_compare_tensors(&on_cpu->outputs[i], &on_device->outputs[i],
                                        opinion->findings);
    const oc_declaration *strides = oc_declared_strides(trial, claim);
    bool strides_count = strides && strides->is_yes;
    /* Before the values too, whose judge leaves gradients alone once there is a finding. */
    drop_rightful_differences(cpu_ruling, device_ruling, strides_count, opinion->findings);
    if (oc_ruling_refuses(cpu_ruling))
        oc_opinion_note_skip(opinion, "no values are promised for an invalid case",
                             g_strdup(cpu_ruling->reason));
    else
        oc_judge_values(trial, claim, on_cpu, on_device, opinion);
    if (on_cpu->gradients.count != on_device->gradients.count)
        oc_opinion_note_skip(opinion, "eager has no gradient", oc_observation_print(on_device));
    drop_rightful_differences(cpu_ruling, device_ruling, strides_count, opinion->findings);
}

/* Fake convolution asks this build which backend it has, and takes its layout from the answer. */
static bool layout_depends_on_build(const oc_trial *trial)
{
    for (guint i = 0; i < trial->calls->len; i++)
        if (g_regex_match_simple("^aten\\..*conv(olution|[123]d|_)",
                                 ((const oc_value *)trial->calls->pdata[i])->text, 0, 0))
            return true;
    return false;
}

void oc_allow_for_recording(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    guint count = opinion->findings->len;
    if (count > 0 && !g_str_equal(claim->target.device, "cpu") && layout_depends_on_build(trial))
        oc_findings_drop_placement(opinion->findings);
    if (opinion->findings->len < count)
        oc_opinion_note_skip(opinion, "the layout depends on libraries of the recorded build",
                             oc_observation_print(oc_trial_observe(trial, claim)));
    for (guint i = 0; i < opinion->findings->len; i++) {
        oc_finding *finding = opinion->findings->pdata[i];
        if (!finding->detail)
            finding->detail = g_strdup(trial->plan->recording);
    }
}
