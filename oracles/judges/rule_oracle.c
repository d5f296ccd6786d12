#include "oracles/judges/rule_oracle.h"

#include "cases/notation/notation.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/skip_reason.h"

#include <inttypes.h>

const oc_term *oc_rule_of_output(const oc_ruling *ruling, const oc_observation *real, int index)
{
    int slot = real->outputs[index].slot, first = index;
    while (first > 0 && real->outputs[first - 1].slot == slot)
        first--;
    return oc_ruling_output(ruling, slot, index - first);
}

static int64_t *fill_in(oc_arena *arena, const oc_term *list, const int64_t *observed, int rank)
{
    int64_t *ints = oc_arena_array(arena, int64_t, list->count);
    for (int d = 0; d < list->count; d++)
        ints[d] =
            oc_term_is_integer(list->items[d]) || d >= rank ? list->items[d]->integer : observed[d];
    return ints;
}

/* The output that the rule describes, with what it leaves open taken from the one observed. */
static oc_output expect(oc_arena *arena, const oc_term *rule, const oc_output *observed)
{
    const oc_term *dtype = rule->items[OC_OUTPUT_DTYPE], *size = rule->items[OC_OUTPUT_SIZE];
    const oc_term *strides = rule->items[OC_OUTPUT_STRIDES],
                  *offset = rule->items[OC_OUTPUT_OFFSET];
    oc_output expected = *observed;
    oc_layout *layout = &expected.layout;
    if (dtype->kind == OC_TERM_DTYPE)
        expected.dtype = oc_dtype_describe((oc_dtype)dtype->integer)->name;
    if (size->kind == OC_TERM_LIST) {
        layout->size = fill_in(arena, size, layout->size, layout->rank);
        layout->rank = size->count;
    }
    if (!layout->stride || layout->rank != observed->layout.rank)
        return expected;
    if (strides->kind == OC_TERM_LIST && strides->count == layout->rank) {
        layout->stride = fill_in(arena, strides, layout->stride, layout->rank);
    } else if (oc_term_is_text(strides, "contiguous")) {
        layout->stride = oc_arena_array(arena, int64_t, layout->rank);
        oc_layout_set_default_strides(layout);
    }
    if (oc_term_is_integer(offset))
        layout->offset = offset->integer;
    return expected;
}

static bool compare_slot(oc_arena *arena, const oc_term *rule, int slot, const oc_output *outputs,
                         int count, GPtrArray *findings)
{
    bool is_list = rule->kind == OC_TERM_LIST, is_predicted = false;
    if (is_list && rule->count != count) {
        oc_findings_add(
            findings, OC_NO_OUTPUT,
            (oc_claim){OC_CHECK_LENGTH, oc_claim_integer(rule->count), oc_claim_integer(count)});
        return true;
    }
    for (int i = 0; i < count; i++) {
        const oc_term *item = is_list ? rule->items[i] : rule;
        bool is_tensor = item->kind == OC_TERM_OUTPUT;
        if (!is_tensor && item->kind != OC_TERM_NONE)
            continue;
        is_predicted = true;
        if (is_tensor != (outputs[i].dtype != NULL)) {
            oc_findings_add(findings, OC_NO_OUTPUT,
                            (oc_claim){is_tensor ? OC_CHECK_IS_TENSOR : OC_CHECK_IS_NONE,
                                       .observed = oc_output_print(&outputs[i]), .index = slot});
        } else if (is_tensor) {
            oc_output expected = expect(arena, item, &outputs[i]);
            oc_metadata_compare_tensors(&expected, &outputs[i], findings);
        }
    }
    return is_predicted;
}

/* Returns whether the rule predicts anything. */
static bool compare(const oc_ruling *ruling, const oc_observation *observed, GPtrArray *findings)
{
    bool is_predicted = false;
    for (int slot = 0, first = 0; ruling->validity == OC_VALID && slot < ruling->returns->count;
         slot++) {
        int count = 0;
        while (first + count < observed->output_count &&
               observed->outputs[first + count].slot == slot)
            count++;
        is_predicted |= compare_slot(ruling->arena, ruling->returns->items[slot], slot,
                                     observed->outputs + first, count, findings);
        first += count;
    }
    return is_predicted;
}

static void fault(oc_trial *trial, const char *what, const char *evidence)
{
    g_autofree char *text = oc_case_print(trial->c);
    oc_verdict_fault_rule(trial->verdict, what, g_strdup_printf("%s: %s", text, evidence));
}

void oc_rule_oracle_audit(oc_trial *trial, const oc_ruling *ruling, const oc_observation *real)
{
    oc_rule_record *record = &trial->verdict->rule;
    record->allows = ruling->validity == OC_VALID;
    if (ruling->validity == OC_RULE_FAULT) {
        fault(trial, OC_RULE_HAS_ERROR, ruling->reason);
    } else if (ruling->validity == OC_INVALID && real->outcome == OC_RETURNED) {
        fault(trial, "eager runs what the rule refuses", ruling->reason);
    } else if (record->allows && real->outcome == OC_RAISED &&
               !oc_skip_reason(OC_LANE_EAGER, real)) {
        g_autofree char *refusal = oc_observation_print(real);
        fault(trial, "eager refuses what the rule allows", refusal);
    } else if (real->outcome == OC_RETURNED) {
        g_autoptr(GPtrArray) differences = oc_finding_list_new();
        record->predicted = compare(ruling, real, differences);
        record->mispredicted = differences->len > 0;
        if (!record->mispredicted)
            return;
        const oc_finding *first = differences->pdata[0];
        g_autofree char *evidence =
            g_strdup_printf("output %d: the rule gives %s, eager %s", MAX(first->output, 0),
                            first->expected, first->observed);
        fault(trial, "the rule predicts other outputs than eager's", evidence);
    }
}

static bool disputes(const oc_ruling *ruling, const oc_observation *observed,
                     const oc_finding *finding)
{
    if (ruling->validity != OC_VALID || finding->exception)
        return (ruling->validity == OC_VALID) != (observed->outcome == OC_RETURNED);
    g_autoptr(GPtrArray) differences = oc_finding_list_new();
    if (observed->outcome == OC_RETURNED && !oc_observation_fact(observed, "traced"))
        compare(ruling, observed, differences);
    for (guint i = 0; i < differences->len; i++) {
        const oc_finding *difference = differences->pdata[i];
        if (difference->kind == finding->kind && difference->output == finding->output)
            return true;
    }
    return false;
}

static char *take_side(const oc_ruling *ruling, const oc_observation *real,
                       const oc_observation *claimed, const oc_finding *finding)
{
    if (finding->contract == OC_CONTRACT_OUT)
        return g_strdup_printf("The rule calls the input invalid (%s).", ruling->reason);
    bool against_eager = disputes(ruling, real, finding),
         against_lane = disputes(ruling, claimed, finding);
    if (against_eager == against_lane)
        return NULL;
    if (oc_finding_lane(finding) == OC_LANE_EAGER && !g_str_equal(finding->device, "cpu"))
        return g_strdup_printf("The rule sides with %s.",
                               against_eager ? finding->device : "the CPU");
    if (against_eager)
        return g_strdup_printf("The rule sides with %s, so eager may be the one at fault.",
                               finding->lane);
    return ruling->reason ? g_strdup_printf("The rule sides with eager (%s).", ruling->reason)
                          : g_strdup("The rule sides with eager.");
}

void oc_rule_oracle_weigh(const oc_ruling *ruling, const oc_observation *real,
                          const oc_observation *claimed, oc_finding *finding)
{
    if (ruling->validity == OC_UNDECIDED || ruling->validity == OC_RULE_FAULT)
        return;
    bool is_in = ruling->validity == OC_VALID || finding->kind == OC_KIND_ACCEPTS;
    finding->contract = is_in ? OC_CONTRACT_IN : OC_CONTRACT_OUT;
    if (!finding->detail)
        finding->detail = take_side(ruling, real, claimed, finding);
    if (finding->kind == OC_KIND_SIZE && oc_ruling_is_auxiliary(ruling, finding->output))
        finding->kind = OC_KIND_BUFFER_SIZE;
}

/* Layouts may rightly differ between devices, and so may auxiliary outputs where the rule does not
 * say that they do. */
static bool holds_on_any_device(const oc_ruling *ruling, const oc_finding *finding)
{
    if (finding->kind == OC_KIND_STRIDE || finding->kind == OC_KIND_OFFSET)
        return false;
    return ruling->depends_on_device ||
           (finding->kind != OC_KIND_STRUCTURE && !oc_ruling_is_auxiliary(ruling, finding->output));
}

void oc_rule_oracle_stand_in(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    const oc_ruling *ruling = oc_trial_ruling(trial, claim);
    const oc_observation *claimed = oc_trial_observe(trial, claim);
    const oc_rule_record *on_cpu = &trial->verdict->rule;
    if (oc_observation_is_death(claimed)) {
        oc_add_death(opinion->findings, claimed);
    } else if (claimed->outcome != OC_RETURNED) {
        const char *skip_reason =
            claimed->outcome == OC_RAISED ? oc_skip_reason(claim->target.lane, claimed) : NULL;
        oc_opinion_skip(opinion,
                        skip_reason ? skip_reason
                                    : "only the device could tell if this error is right",
                        claimed);
    } else if (on_cpu->fault && on_cpu->allows) {
        oc_opinion_skip(opinion, "the rule is wrong on the CPU", claimed);
    } else if (!compare(ruling, claimed, opinion->findings)) {
        oc_opinion_skip(opinion, "no rule predicts the case", claimed);
    }
    for (guint i = opinion->findings->len; claimed->outcome == OC_RETURNED && i-- > 0;) {
        oc_finding *finding = opinion->findings->pdata[i];
        finding->status = OC_PREDICTED;
        finding->detail = g_strdup("No such device is here, so the expected value is the rule's.");
        if (!holds_on_any_device(ruling, finding))
            g_ptr_array_remove_index(opinion->findings, i);
    }
}

static void print_term(GString *text, const oc_term *term)
{
    if (term->kind == OC_TERM_LIST) {
        g_string_append_c(text, '[');
        for (int i = 0; i < term->count; i++) {
            g_string_append(text, i ? "," : "");
            print_term(text, term->items[i]);
        }
        g_string_append_c(text, ']');
    } else if (term->kind == OC_TERM_OUTPUT) {
        print_term(text, term->items[OC_OUTPUT_DTYPE]);
        print_term(text, term->items[OC_OUTPUT_SIZE]);
        if (term->items[OC_OUTPUT_STRIDES]->kind == OC_TERM_LIST)
            print_term(text, term->items[OC_OUTPUT_STRIDES]);
    } else if (term->kind == OC_TERM_DTYPE) {
        g_string_append(text, oc_dtype_describe((oc_dtype)term->integer)->name);
    } else if (oc_term_is_integer(term)) {
        g_string_append_printf(text, "%" PRId64, term->integer);
    } else {
        g_string_append(text, term->kind == OC_TERM_NONE ? "None" : "?");
    }
}

char *oc_ruling_print(const oc_ruling *ruling)
{
    static const char *const verdicts[] = {[OC_INVALID] = "invalid",
                                           [OC_INVALID_VALUES] = "invalid values",
                                           [OC_UNDECIDED] = "undecided",
                                           [OC_RULE_FAULT] = "faulty"};
    if (ruling->validity != OC_VALID)
        return ruling->reason
                   ? g_strdup_printf("%s: %s", verdicts[ruling->validity], ruling->reason)
                   : g_strdup("none");
    GString *text = g_string_new(ruling->returns->count ? "" : "valid");
    for (int slot = 0; slot < ruling->returns->count; slot++) {
        g_string_append(text, slot ? ", " : "");
        print_term(text, ruling->returns->items[slot]);
    }
    return g_string_free(text, false);
}

bool oc_rulings_differ(const oc_ruling *on_cpu, const oc_ruling *on_device)
{
    g_autofree char *a = oc_ruling_print(on_cpu), *b = oc_ruling_print(on_device);
    return !g_str_equal(a, b);
}
