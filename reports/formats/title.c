#include "reports/formats/title.h"

#include "oracles/findings/grouping.h"
#include "oracles/lanes/respelling.h"
#include "reports/repro/demo.h"

#include <string.h>

static const char *const complaints[OC_KIND_COUNT] = {
    [OC_KIND_VALUE] = "gives wrong values",
    [OC_KIND_OVERRUN] = "reaches outside its tensors",
    [OC_KIND_UNINITIALIZED] = "returns uninitialised memory",
    [OC_KIND_GUARD_MISSING] = "lacks a guard",
    [OC_KIND_ALIAS] = "has the wrong aliasing",
    [OC_KIND_MUTATION] = "leaves an input in the wrong state",
    [OC_KIND_SIZE] = "gives the wrong size",
    [OC_KIND_DTYPE] = "gives the wrong dtype",
    [OC_KIND_STRUCTURE] = "gives the wrong kind or number of outputs",
    [OC_KIND_BUFFER_SIZE] = "gives a buffer of the wrong size",
    [OC_KIND_STRIDE] = "has the wrong strides",
    [OC_KIND_OFFSET] = "gives the wrong storage offset",
    [OC_KIND_CRASH] = "crashes",
    [OC_KIND_HANG] = "hangs",
    [OC_KIND_REJECTS] = "raises for a valid call",
    [OC_KIND_DATA_DEPENDENT] = "asks a needless data-dependent question",
    [OC_KIND_GUARD_LEAK] = "adds a needless guard",
    [OC_KIND_PATH] = "depends on strides that address nothing",
    [OC_KIND_ACCEPTS] = "accepts a call that eager refuses",
};

static const char *name_call(const json_t *call)
{
    const char *name = json_string_value(json_object_get(call, "name"));
    return !name ? "?" : g_str_has_suffix(name, "__getitem__") ? "indexing" : name;
}

static void name_calls(GString *title, const oc_demo *demo)
{
    enum { MOST_NAMED = 3 };
    const json_t *calls = json_object_get(demo->calls, "calls");
    size_t count = json_array_size(calls);
    const json_t *last = json_array_get(calls, count - 1);
    g_string_append(title, name_call(last));
    if (json_object_get(json_object_get(last, "kwargs"), "out"))
        g_string_append(title, " with out=");
    if (count > MOST_NAMED)
        g_string_append_printf(title, " after %zu other calls", count - 1);
    for (size_t i = 0; i + 1 < count && count <= MOST_NAMED; i++)
        g_string_append_printf(title, " %s %s", i ? "and" : "after",
                               name_call(json_array_get(calls, i)));
}

static const char *complaint_of(const oc_demo *demo)
{
    if (demo->symptom == OC_KIND_GUARD_LEAK)
        return "is compiled again for no reason";
    if (demo->symptom == OC_KIND_REJECTS && demo->has_backward)
        return "cannot be differentiated";
    if (demo->symptom != OC_KIND_VALUE)
        return complaints[demo->symptom];
    return demo->way == OC_WAY_DERIVED      ? "has a wrong derivative"
           : demo->role == OC_ROLE_GRADIENT ? "has a wrong gradient"
           : demo->role == OC_ROLE_INPUT    ? "leaves wrong values in an input"
                                            : complaints[demo->symptom];
}

static void add_circumstances(GString *title, const oc_demo *demo)
{
    static const char *const consumers[OC_CONSUMER_COUNT] = {"", ", once its result is viewed",
                                                             ", once its result is used"};
    static const char *const ways[OC_WAY_COUNT] = {
        [OC_WAY_COMPILED] = "under torch.compile",
        [OC_WAY_EXPORTED] = "under torch.export",
        [OC_WAY_CALLED_AGAIN] = "under torch.compile, in a later call",
        [OC_WAY_NEVER_RECOMPILED] = "under torch.compile, at another size",
    };
    g_autofree char *words = oc_respelling_in_words(demo->respelling);
    if (demo->other_device)
        g_string_append_printf(title, " on %s", demo->other_device);
    else if (demo->lane && !demo->is_first_wrong)
        g_string_append_printf(title, " %s%s", oc_lane_find(demo->lane)->in_words,
                               consumers[demo->consumer]);
    else if (words)
        g_string_append_printf(title, demo->is_first_wrong ? ", but not %s" : " %s", words);
    else
        g_string_append_printf(title, " %s%s",
                               ways[demo->way] && !demo->is_first_wrong ? ways[demo->way]
                                                                        : "in eager mode",
                               consumers[demo->consumer]);
}

char *oc_finding_title(const oc_finding *finding)
{
    oc_demo demo;
    json_auto_t *held = oc_demo_parse(finding->triage.demo, &demo);
    if (held) {
        GString *title = g_string_new(NULL);
        name_calls(title, &demo);
        g_string_append_printf(title, " %s", complaint_of(&demo));
        add_circumstances(title, &demo);
        return g_string_free(title, false);
    }
    const oc_lane *lane = oc_finding_lane(finding);
    if (finding->kind == OC_KIND_PATH || finding->claim.blames_eager)
        lane = OC_LANE_EAGER;
    return g_strjoin(" ", finding->op, complaints[finding->kind], lane ? lane->in_words : NULL,
                     NULL);
}

char *oc_finding_call(const oc_finding *finding)
{
    oc_demo demo;
    json_auto_t *held = oc_demo_parse(finding->triage.demo, &demo);
    char *calls = held ? oc_demo_calls(&demo) : NULL;
    return calls ? calls : g_strdup(finding->case_text);
}

const char *oc_finding_right_answer(const oc_finding *finding)
{
    return finding->triage.right ? finding->triage.right : finding->expected;
}

const char *oc_finding_wrong_answer(const oc_finding *finding)
{
    return finding->triage.wrong ? finding->triage.wrong : finding->observed;
}

char *oc_causes_print(const GPtrArray *findings)
{
    static const struct {
        oc_impact impact;
        const char *one, *many;
    } names[] = {{OC_IMPACT_WRONG_RESULT, "wrong result", "wrong results"},
                 {OC_IMPACT_CRASH, "crash", "crashes"},
                 {OC_IMPACT_ERROR, "error", "errors"},
                 {OC_IMPACT_RECOMPILE, "recompile", "recompiles"},
                 {OC_IMPACT_LOST_CHECK, "lost check", "lost checks"},
                 {OC_IMPACT_UNTRIAGED, "untriaged", "untriaged"},
                 {OC_IMPACT_LATENT, "latent", "latent"}};
    guint counts[OC_IMPACT_COUNT] = {0};
    oc_findings_count_causes(findings, counts);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        guint count = counts[names[i].impact];
        if (count > 0)
            g_string_append_printf(text, "%s%u %s", text->len ? ", " : "", count,
                                   count == 1 ? names[i].one : names[i].many);
    }
    return g_string_free(text, false);
}
