#include "oracles/judges/memory.h"

#include "oracles/judges/rule_oracle.h"
#include "oracles/judges/values/elements.h"

#include <string.h>

void oc_judge_overrun(const oc_observation *observation, GPtrArray *findings)
{
    json_int_t size, offset, bytes;
    json_t *overrun = (json_t *)oc_observation_fact(observation, "overrun");
    if (!overrun ||
        json_unpack(overrun, "{sI sI sI}", "size", &size, "offset", &offset, "bytes", &bytes) != 0)
        return;
    oc_findings_add(findings, OC_NO_OUTPUT,
                    (oc_claim){OC_CHECK_OVERRUN, oc_claim_integer(size), oc_claim_integer(bytes),
                               oc_claim_integer(offset)});
}

static bool holds(const oc_output *tensor, int64_t index, uint8_t poison)
{
    int64_t address = oc_layout_address(&tensor->layout, index);
    for (int i = 0; i < tensor->element_bytes; i++)
        if (tensor->bytes[address * tensor->element_bytes + i] != poison)
            return false;
    return true;
}

typedef struct {
    int64_t count, first, total;
} gaps;

/* The elements that hold the usual poison and, where `again` is given, the other one there. */
static gaps find_gaps(const oc_output *tensor, const oc_output *again)
{
    gaps found = {0};
    if (!oc_elements_are_readable(tensor) ||
        !memchr(tensor->bytes, OC_POISON, (size_t)tensor->storage_bytes))
        return found;
    found.total = oc_layout_numel(&tensor->layout);
    if (again &&
        (!oc_elements_are_readable(again) || oc_layout_numel(&again->layout) != found.total))
        return found;
    for (int64_t i = 0; i < found.total; i++)
        if (holds(tensor, i, OC_POISON) && (!again || holds(again, i, OC_OTHER_POISON)) &&
            found.count++ == 0)
            found.first = i;
    return found;
}

static gaps confirm_gaps(oc_trial *trial, const oc_request *eager, int index)
{
    const oc_observation *real = oc_trial_observe(trial, eager);
    if (find_gaps(&real->outputs[index], NULL).count == 0)
        return (gaps){0};
    oc_request request = *eager;
    request.has_other_poison = true;
    const oc_observation *again = oc_trial_observe(trial, &request);
    return index < again->output_count ? find_gaps(&real->outputs[index], &again->outputs[index])
                                       : (gaps){0};
}

static bool may_stay_unwritten(const oc_ruling *ruling, const oc_term *rule)
{
    return oc_ruling_refuses(ruling) || ruling->has_loose_step ||
           (rule && (rule->items[OC_OUTPUT_AUXILIARY]->integer ||
                     g_str_equal(oc_output_uniqueness(rule), "unspecified")));
}

/* Returns whether anything is unwritten, rightly or not. */
static bool judge_outputs(oc_trial *trial, const oc_request *eager, oc_opinion *opinion)
{
    const oc_observation *real = oc_trial_observe(trial, eager);
    bool has_gaps = false;
    for (int i = 0; i < real->output_count; i++) {
        gaps found = confirm_gaps(trial, eager, i);
        if (found.count == 0)
            continue;
        has_gaps = true;
        const oc_output *output = &real->outputs[i];
        const oc_ruling *ruling = oc_trial_ruling(trial, eager);
        const oc_term *rule = oc_rule_of_output(ruling, real, i);
        if (may_stay_unwritten(ruling, rule))
            continue;
        /* That is what an operator looks like whose job is to allocate or to resize. */
        if (!rule && (found.count == found.total || output->storage < real->inputs.count)) {
            oc_opinion_note_skip(opinion, "no rule says whether the output may be unwritten",
                                 oc_output_print(output));
            continue;
        }
        oc_findings_add(opinion->findings, output->slot,
                        (oc_claim){OC_CHECK_UNWRITTEN, NULL, oc_claim_integer(found.count),
                                   oc_claim_integer(found.first), oc_claim_integer(found.total)});
    }
    return has_gaps;
}

/* Returns whether the run shows anything that later calls would inherit. */
static bool judge_run(oc_trial *trial, const oc_request *eager, bool judges_outputs,
                      oc_opinion *opinion)
{
    oc_judge_overrun(oc_trial_observe(trial, eager), opinion->findings);
    return opinion->findings->len > 0 || (judges_outputs && judge_outputs(trial, eager, opinion));
}

static bool enter_run(oc_trial *trial, const oc_request *eager, bool judges_outputs)
{
    g_auto(oc_opinion) opinion = {oc_finding_list_new()};
    if (!judge_run(trial, eager, judges_outputs, &opinion))
        return false;
    if (opinion.skip_reason)
        oc_verdict_skip(trial->verdict, eager->target, opinion.skip_reason,
                        g_steal_pointer(&opinion.example));
    trial->verdict->was_compared |= opinion.findings->len > 0;
    oc_trial_enter(trial, eager, opinion.findings);
    return true;
}

void oc_judge_memory(oc_trial *trial, const oc_request *eager, bool judges_outputs)
{
    g_auto(oc_opinion) whole = {oc_finding_list_new()};
    if (!judge_run(trial, eager, judges_outputs, &whole))
        return;
    bool has_overrun = oc_observation_fact(oc_trial_observe(trial, eager), "overrun") != NULL;
    oc_request prefix = *eager;
    for (prefix.calls = 1; prefix.calls < (int)trial->calls->len; prefix.calls++)
        if (enter_run(trial, &prefix, !has_overrun))
            return;
    enter_run(trial, eager, judges_outputs);
}
