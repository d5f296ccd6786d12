#include "harness/triage/origin.h"

#include "oracles/judges/stages.h"

#include <string.h>

static const char *fact(const oc_observation *run, const char *name)
{
    return json_string_value(oc_observation_fact(run, name));
}

static const char *choose_site(const oc_finding *finding, const oc_observation *run)
{
    if (finding->kind == OC_KIND_STRIDE && fact(run, "resized_in"))
        return fact(run, "resized_in");
    /* A guard and a question have the line that made them. */
    if (finding->kind == OC_KIND_GUARD_LEAK || finding->kind == OC_KIND_DATA_DEPENDENT)
        return NULL;
    if (finding->kind != OC_KIND_REJECTS)
        return fact(run, "made_in");
    if (fact(run, "raised_at"))
        return fact(run, "raised_at");
    /* A signature that does not fit raises before its function has begun. */
    if (g_strcmp0(finding->exception, "TypeError") == 0)
        return NULL;
    return fact(run, "raised_in") ? fact(run, "raised_in") : finding->op;
}

/* Nearly every composite operator runs these, so they tell nothing. */
static bool is_plumbing(const oc_catalog *catalog, const char *kernel)
{
    const oc_op *op = oc_catalog_find(catalog, kernel);
    return (op && oc_op_has_tag(op, "pointwise")) ||
           g_regex_match_simple("^aten\\.(clone|copy_|_to_copy|resize_|fill_|zero_|cat|sum|"
                                "new_\\w+|empty\\w*|zeros\\w*|ones\\w*)\\.",
                                kernel, 0, 0);
}

static char *list_kernels(const oc_catalog *catalog, const oc_observation *run)
{
    enum { MOST_KERNELS = 12 };
    const json_t *kernels = oc_observation_fact(run, "kernels");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(kernels) && names->len < MOST_KERNELS; i++) {
        const char *kernel = json_string_value(json_array_get(kernels, i));
        if (kernel && !is_plumbing(catalog, kernel) &&
            !g_ptr_array_find_with_equal_func(names, kernel, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)kernel);
    }
    g_ptr_array_add(names, NULL);
    return names->len > 1 ? g_strjoinv(" ", (char **)names->pdata) : NULL;
}

void oc_origin_locate(oc_observer *observer, const oc_catalog *catalog, const oc_case *c,
                      oc_target target, oc_finding *finding)
{
    oc_triage *triage = &finding->triage;
    if (oc_finding_is_death(finding) || oc_lane_compiles(target.lane) || triage->site ||
        triage->kernels)
        return;
    oc_request request = oc_stages_request(c, target, finding);
    if (target.lane == OC_LANE_EAGER || oc_lane_doubts_eager(target.lane) ||
        finding->claim.blames_eager) {
        request.watched = "";
        request = oc_eager_request(&request);
        triage->kernels = list_kernels(catalog, observer->observe(observer, &request));
        return;
    }
    request.traces_origin = true;
    triage->site = g_strdup(choose_site(finding, observer->observe(observer, &request)));
}
