#include "oracles/judges/eager/fault.h"

#include "oracles/judges/eager/equivalence.h"
#include "oracles/judges/eager/respellings.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/values/closeness.h"
#include "oracles/judges/values/judge.h"
#include "oracles/lanes/respelling.h"

typedef enum { NEITHER, WITH_EAGER, WITH_LANE } side;

/* So many times nearer to one answer than to the other. */
enum { CLEAR_MARGIN = 16 };

typedef struct {
    oc_trial *trial;
    const oc_request *claim;
    const oc_finding *finding;
    const oc_observation *real, *claimed;
} dispute;

static dispute open_dispute(oc_trial *trial, const oc_request *claim, const oc_finding *finding)
{
    oc_request eager = oc_eager_request(claim);
    return (dispute){trial, claim, finding, oc_trial_observe(trial, &eager),
                     oc_trial_observe(trial, claim)};
}

static oc_elements *read_disputed(const dispute *d, const oc_observation *run, int index)
{
    oc_role role = d->finding->claim.role;
    oc_output_list list = oc_observation_list(run, role), own = oc_observation_list(d->real, role);
    bool is_meant = role == OC_ROLE_OUTPUT ? own.items[index].slot == d->finding->output
                                           : index == d->finding->claim.index;
    return is_meant && index < list.count &&
                   oc_metadata_same_size(&list.items[index], &own.items[index])
               ? oc_elements_read(&list.items[index])
               : NULL;
}

/* By the element in which the two sides differ most. */
static side side_by_element(const dispute *d, const oc_observation *third)
{
    for (int i = 0; i < oc_observation_list(d->real, d->finding->claim.role).count; i++) {
        g_autoptr(oc_elements) real = read_disputed(d, d->real, i),
                               claimed = read_disputed(d, d->claimed, i),
                               other = read_disputed(d, third, i);
        oc_difference difference =
            real && claimed && other ? oc_elements_compare(real, claimed, 0) : (oc_difference){0};
        if (difference.count == 0)
            continue;
        oc_number answer = oc_number_overflow(oc_elements_at(other, difference.worst), real->dtype);
        long double to_eager = oc_number_distance(answer, oc_elements_at(real, difference.worst));
        long double to_lane = oc_number_distance(answer, oc_elements_at(claimed, difference.worst));
        if (to_lane * CLEAR_MARGIN < to_eager)
            return WITH_LANE;
        return to_eager * CLEAR_MARGIN < to_lane ? WITH_EAGER : NEITHER;
    }
    return NEITHER;
}

static side ask(const dispute *d, const oc_request *request)
{
    const oc_observation *third = oc_trial_observe(d->trial, request);
    const json_t *decomposed = oc_observation_fact(third, "decomposed");
    if (third->outcome != OC_RETURNED || (decomposed && json_integer_value(decomposed) == 0))
        return NEITHER;
    if (d->finding->claim.check == OC_CHECK_VALUES)
        return side_by_element(d, third);
    const oc_ruling *ruling = oc_trial_ruling(d->trial, d->claim);
    bool is_with_eager = oc_values_roughly_agree(ruling, d->real, third);
    if (is_with_eager == oc_values_roughly_agree(ruling, d->claimed, third))
        return NEITHER;
    return is_with_eager ? WITH_EAGER : WITH_LANE;
}

static side ask_decomposition(const dispute *d)
{
    oc_request request = oc_eager_request(d->claim);
    request.target.lane = oc_lane_with(OC_LANE_DECOMPOSES);
    request.watched = NULL;
    return ask(d, &request);
}

bool oc_fault_lies_as_written(oc_trial *trial, const oc_request *respelled,
                              const oc_finding *finding)
{
    dispute d = open_dispute(trial, respelled, finding);
    if (oc_respelling_is_plainer(respelled->respelling))
        return true;
    g_autoptr(GPtrArray) others = oc_respellings_list(trial->plan, respelled, d.real);
    for (guint i = 0; i < others->len && finding->claim.role != OC_ROLE_INPUT; i++) {
        oc_request other = oc_respelled_request(respelled, others->pdata[i]);
        if (oc_respelling_family(other.respelling) == OC_FAMILY_PRECISION &&
            ask(&d, &other) == WITH_LANE)
            return true;
    }
    return ask_decomposition(&d) == WITH_LANE;
}

/* Most spellings run eager's kernel as the case does, and would repeat any mistake of it. So one
 * that sides with the lane outweighs them all. Returns its words, or NULL. */
static char *find_dissent(const dispute *d, bool *has_support)
{
    oc_request eager = oc_eager_request(d->claim);
    g_autoptr(GPtrArray) respellings = oc_respellings_list(d->trial->plan, &eager, d->real);
    for (guint i = 0; i < respellings->len; i++) {
        oc_request respelled = oc_respelled_request(&eager, respellings->pdata[i]);
        /* A compiler may wrongly keep more digits between two calls than eager does; and the wide
         * call writes into copies. */
        if (oc_respelling_family(respelled.respelling) == OC_FAMILY_PRECISION &&
            (d->trial->calls->len > 1 || d->finding->claim.role == OC_ROLE_INPUT))
            continue;
        side taken = ask(d, &respelled);
        if (taken == WITH_LANE && oc_respelling_is_sound(d->trial, &respelled, d->finding->output))
            return oc_respelling_in_words(respelled.respelling);
        *has_support |= taken == WITH_EAGER;
    }
    if (g_str_equal(eager.target.device, "cpu"))
        return NULL;
    eager.target.device = g_intern_static_string("cpu");
    side taken = ask(d, &eager);
    *has_support |= taken == WITH_EAGER;
    return taken == WITH_LANE ? g_strdup("on the CPU") : NULL;
}

static const char *arbitrate(oc_trial *trial, const oc_request *claim, oc_finding *finding)
{
    dispute d = open_dispute(trial, claim, finding);
    bool has_support = false;
    g_autofree char *dissent = find_dissent(&d, &has_support);
    if (!dissent) {
        bool is_decomposed = oc_lane_has(claim->target.lane, OC_LANE_DECOMPOSES);
        return has_support || (!is_decomposed && ask_decomposition(&d) == WITH_EAGER)
                   ? claim->target.lane->name
                   : OC_FAULT_UNKNOWN;
    }
    g_autofree char *sentence =
        g_strdup_printf("Eager%s gives the other answer too: %s.",
                        claim->is_held_against_cpu ? " on the CPU" : "", dissent);
    oc_finding_add_detail(finding, sentence);
    /* The finding names the device, which may well be right. */
    if (claim->is_held_against_cpu)
        return OC_FAULT_UNKNOWN;
    oc_finding_blame_eager(finding);
    return OC_LANE_EAGER->name;
}

void oc_fault_assign(oc_trial *trial, const oc_request *claim, GPtrArray *findings)
{
    const oc_lane *lane = claim->target.lane;
    bool has_two_sides = lane->output == OC_YIELDS_VALUES && !claim->target.is_absent &&
                         (lane != OC_LANE_EAGER || claim->is_held_against_cpu);
    for (guint i = 0; has_two_sides && i < findings->len; i++) {
        oc_finding *finding = findings->pdata[i];
        if (finding->claim.check <= OC_CHECK_VALUES && !finding->at_fault)
            finding->at_fault = g_strdup(arbitrate(trial, claim, finding));
    }
}
