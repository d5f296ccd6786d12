#include "oracles/judges/backends/fallback.h"

#include "cases/notation/notation.h"

/* With these, a backend may just as well be handing over its inputs and outputs. */
static bool only_moves_data(const char *op)
{
    return g_regex_match_simple("^aten\\.(clone|copy_|_to_copy|_unsafe_view|lift_fresh\\w*|set_|"
                                "resize_|(new_)?empty\\w*|_local_scalar_dense)\\.",
                                op, 0, 0);
}

static const char *find_name(const oc_observation *run, const char *fact, bool must_compute)
{
    const json_t *names = oc_observation_fact(run, fact);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name && !(must_compute && only_moves_data(name)))
            return name;
    }
    return NULL;
}

static const char *find_eager_kernel(oc_trial *trial, const oc_request *claim,
                                     const oc_observation *claimed)
{
    const char *computing = find_name(claimed, "eager_kernels", true),
               *moving = find_name(claimed, "eager_kernels", false);
    moving = moving ? moving : find_name(claimed, "eager_views", false);
    if (computing || !moving)
        return computing;
    /* They count where the case itself does no more. */
    oc_request eager = oc_eager_request(claim);
    eager.watched = "";
    return find_name(oc_trial_observe(trial, &eager), "kernels", true) ? NULL : moving;
}

/* A backend that takes even its control case through Inductor is built on it. */
static bool falls_back_to_inductor(oc_trial *trial, const oc_request *claim,
                                   const oc_observation *claimed)
{
    if (!json_is_true(oc_observation_fact(claimed, "used_inductor")))
        return false;
    g_autoptr(oc_case) trivial = oc_case_parse(claim->target.lane->control_case, NULL);
    const oc_observation *control = oc_trial_observe(trial, &(oc_request){trivial, claim->target});
    return !json_is_true(oc_observation_fact(control, "used_inductor"));
}

char *oc_fallback_find(oc_trial *trial, const oc_request *claim)
{
    oc_request watching = *claim;
    watching.seeks_fallbacks = claim->is_held_against_cpu;
    if (claim->is_held_against_cpu ? !oc_device_kind_of(claim->target.device).may_fall_back
                                   : !oc_lane_has(claim->target.lane, OC_LANE_FOREIGN))
        return NULL;
    const oc_observation *seen = oc_trial_observe(trial, &watching);
    if (seen->outcome != OC_RETURNED)
        return g_strdup("it may have, as the run that would tell has failed");
    const char *name = find_name(seen, "fallbacks", false);
    name = name ? name : find_eager_kernel(trial, claim, seen);
    if (falls_back_to_inductor(trial, claim, seen))
        return g_strdup("Inductor compiled the graph");
    return name ? g_strdup_printf("PyTorch ran %s", name) : NULL;
}
