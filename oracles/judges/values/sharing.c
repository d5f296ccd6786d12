#include "oracles/judges/values/sharing.h"

#include "cases/model/aliasing.h"
#include "cases/model/call.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/values/closeness.h"

enum { NO_INPUT = -1 };

/* An empty tensor addresses nothing, so it shares nothing. */
static int shared_input(const oc_observation *observation, const oc_output *output)
{
    for (int i = 0; output->layout.stride && !oc_layout_is_empty(&output->layout) &&
                    i < observation->inputs.count;
         i++)
        if (observation->inputs.items[i].storage == output->storage)
            return i;
    return NO_INPUT;
}

static char *name_input(int input)
{
    return input == NO_INPUT ? NULL : oc_claim_integer(input);
}

static bool same_metadata(const oc_output *a, const oc_output *b)
{
    g_autoptr(GPtrArray) differences = oc_finding_list_new();
    oc_metadata_compare_tensors(a, b, differences);
    return differences->len == 0;
}

static bool has_same_bytes(const oc_output *a, const oc_output *b)
{
    return a->bytes && b->bytes && a->storage_bytes == b->storage_bytes &&
           a->is_conj == b->is_conj && a->is_neg == b->is_neg && same_metadata(a, b) &&
           memcmp(a->bytes, b->bytes, (size_t)a->storage_bytes) == 0;
}

static bool has_new_values(const oc_observation *observation, int input)
{
    if (has_same_bytes(&observation->before.items[input], &observation->inputs.items[input]))
        return false;
    g_autoptr(oc_elements) before = oc_elements_read(&observation->before.items[input]);
    g_autoptr(oc_elements) after = oc_elements_read(&observation->inputs.items[input]);
    return before && after && !oc_elements_identical(before, after);
}

static bool is_returned(const oc_observation *observation, int input)
{
    for (int i = 0; i < observation->output_count; i++)
        if (observation->outputs[i].layout.stride &&
            observation->outputs[i].storage == observation->inputs.items[input].storage)
            return true;
    return false;
}

/* A write that happens to store what was there looks like none, so one that the lane misses counts
 * only if the values that come out differ; the value judge leaves that tensor to this finding. */
static bool ends_elsewhere(const oc_observation *real, const oc_observation *claimed, int input)
{
    g_autoptr(oc_elements) a = oc_elements_read(&real->inputs.items[input]);
    g_autoptr(oc_elements) b = oc_elements_read(&claimed->inputs.items[input]);
    return a && b && oc_elements_compare(a, b, 0).count > 0;
}

static void compare_input(const oc_observation *real, const oc_observation *claimed, int i,
                          GPtrArray *findings)
{
    const oc_output *own = &real->inputs.items[i], *other = &claimed->inputs.items[i];
    if (is_returned(real, i) && !oc_layout_is_empty(&own->layout) &&
        shared_input(claimed, other) == i && is_returned(claimed, i))
        return; /* it is judged as an output */
    if (!oc_metadata_same_size(own, other) || g_strcmp0(own->dtype, other->dtype) != 0) {
        oc_findings_add(findings, OC_NO_OUTPUT,
                        (oc_claim){OC_CHECK_INPUT_METADATA, oc_output_print(own),
                                   oc_output_print(other), .role = OC_ROLE_INPUT, .index = i});
    } else if (i < claimed->before.count && i < real->before.count &&
               !oc_observation_fact(real, "drew") &&
               has_new_values(real, i) != has_new_values(claimed, i) &&
               ends_elsewhere(real, claimed, i)) {
        bool is_written = has_new_values(real, i);
        oc_findings_add(findings, OC_NO_OUTPUT,
                        (oc_claim){OC_CHECK_INPUT_WRITE,
                                   g_strdup(is_written ? "written" : "unchanged"),
                                   g_strdup(is_written ? "unchanged" : "written"),
                                   .role = OC_ROLE_INPUT, .index = i});
    }
}

void oc_judge_sharing(const oc_observation *real, const oc_observation *claimed,
                      GPtrArray *findings)
{
    if (real->inputs.count != claimed->inputs.count)
        return;
    bool has_wrong_outputs = findings->len > 0;
    for (int i = 0; i < real->output_count; i++) {
        const oc_output *own = &real->outputs[i], *other = &claimed->outputs[i];
        int expected = shared_input(real, own), observed = shared_input(claimed, other);
        if (expected != observed && oc_metadata_same_size(own, other))
            oc_findings_add(findings, own->slot,
                            (oc_claim){OC_CHECK_ALIAS, name_input(expected), name_input(observed)});
    }
    for (int i = 0; i < real->inputs.count && !has_wrong_outputs; i++)
        compare_input(real, claimed, i, findings);
}

typedef enum { ITSELF, ITS_STORAGE } reach;

static bool holds(const oc_case *c, const oc_value *argument, const oc_value *tensor, reach how)
{
    argument = oc_case_resolve(c, argument);
    for (int i = 0; argument->kind == OC_VALUE_LIST && i < argument->count; i++)
        if (holds(c, argument->items[i], tensor, how))
            return true;
    return how == ITSELF ? argument == tensor
                         : oc_input_owner(c, argument) == oc_input_owner(c, tensor);
}

/* One tensor or storage may be passed twice, so the most permissive parameter speaks for it. */
static oc_parameter parameter_of(const oc_case *c, const oc_op *op, oc_value *const *bound,
                                 const oc_value *tensor, reach how)
{
    oc_parameter merged = {.name = "?"};
    for (int p = 0; p < op->parameter_count; p++)
        if (bound[p] && holds(c, bound[p], tensor, how)) {
            merged.name = op->parameters[p].name;
            merged.is_written |= op->parameters[p].is_written;
            merged.aliases = merged.aliases ? merged.aliases : op->parameters[p].aliases;
        }
    return merged;
}

/* A composite's schema is not relied on, since it is taken apart first; and where the rule gives an
 * output's offset, it describes a view that the schema keeps quiet on purpose. */
static bool may_alias_unannounced(const oc_trial *trial, const oc_op *op, int slot)
{
    const oc_term *output = oc_ruling_output(trial->ruling, slot, 0);
    return op->is_composite || op->parameters[0].is_written ||
           (output && output->items[OC_OUTPUT_OFFSET]->kind != OC_TERM_NONE);
}

void oc_judge_schema(oc_trial *trial, const oc_observation *real, GPtrArray *findings)
{
    const oc_value *call = trial->calls->pdata[0];
    const oc_op *op = oc_catalog_find(trial->plan->catalog, call->text);
    g_autoptr(GPtrArray) tensors = oc_case_collect(trial->c, OC_VALUE_TENSOR);
    g_autofree oc_value **bound = g_new(oc_value *, op ? op->parameter_count : 0);
    if (!op || trial->calls->len > 1 || trial->c->returns ||
        oc_op_has_tag(op, "maybe_aliasing_or_mutating") ||
        real->before.count != (int)tensors->len || real->inputs.count != (int)tensors->len ||
        oc_case_resolve(trial->c, trial->c->statements[trial->c->count - 1].value) != call ||
        !oc_call_bind(op, call, bound, NULL))
        return;
    for (int i = 0; i < real->inputs.count; i++) {
        oc_parameter parameter = parameter_of(trial->c, op, bound, tensors->pdata[i], ITSELF);
        bool is_reshaped = !same_metadata(&real->before.items[i], &real->inputs.items[i]);
        /* A write shows in every input that overlaps its target, passed to the call or not. */
        bool may_change =
            parameter_of(trial->c, op, bound, tensors->pdata[i], ITS_STORAGE).is_written;
        bool is_passed = false;
        for (int p = 0; p < op->parameter_count; p++)
            is_passed |= bound[p] && holds(trial->c, bound[p], tensors->pdata[i], ITSELF);
        if (is_passed && !parameter.is_written &&
            (is_reshaped || (!may_change && has_new_values(real, i))))
            oc_findings_add(findings, OC_NO_OUTPUT,
                            (oc_claim){OC_CHECK_SCHEMA_WRITE, NULL,
                                       g_strdup(is_reshaped ? "metadata" : "values"),
                                       .subject = g_strdup(parameter.name)});
    }
    for (int i = 0; i < real->output_count; i++) {
        int input = shared_input(real, &real->outputs[i]), slot = real->outputs[i].slot;
        if (input == NO_INPUT || may_alias_unannounced(trial, op, slot))
            continue;
        oc_parameter parameter =
            parameter_of(trial->c, op, bound, tensors->pdata[input], ITS_STORAGE);
        if (!parameter.aliases)
            oc_findings_add(findings, slot,
                            (oc_claim){OC_CHECK_SCHEMA_ALIAS, .subject = g_strdup(parameter.name)});
    }
}

bool oc_op_constrains_strides(const oc_op *op)
{
    return oc_op_has_tag(op, "needs_exact_strides") ||
           oc_op_has_tag(op, "needs_fixed_stride_order");
}

static bool keeps_promise(const oc_layout *real, const oc_layout *given, bool is_exact)
{
    for (int a = 0; a < real->rank; a++)
        for (int b = 0; b < real->rank && real->size[a] > 1; b++) {
            if (is_exact && real->stride[a] != given->stride[a])
                return false;
            if (real->size[b] > 1 && real->stride[a] > 0 && real->stride[a] < real->stride[b] &&
                given->stride[a] > given->stride[b])
                return false;
        }
    return true;
}

void oc_judge_received(const oc_op *op, const oc_observation *real, const oc_observation *claimed,
                       GPtrArray *findings)
{
    for (int i = 0; real->received.count == claimed->received.count && i < real->received.count;
         i++) {
        const oc_output *own = &real->received.items[i], *given = &claimed->received.items[i];
        if (!own->layout.stride || !given->layout.stride || !oc_metadata_same_size(own, given) ||
            oc_layout_is_empty(&own->layout) ||
            keeps_promise(&own->layout, &given->layout, oc_op_has_tag(op, "needs_exact_strides")))
            continue;
        oc_findings_add(findings, OC_NO_OUTPUT,
                        (oc_claim){OC_CHECK_RECEIVED, oc_output_print(own), oc_output_print(given),
                                   .subject = g_strdup(op->name)});
    }
}
