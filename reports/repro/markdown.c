/* Whatever comes from a case or from PyTorch goes inside a fence that it cannot close. */
#include "reports/repro/repro.h"

#include <string.h>

static void add_block(GString *out, const char *language, const char *text)
{
    size_t longest = 2;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_string_append_printf(out, "%s%s\n%s%s\n", fence, language, text, fence);
}

static void add_field(GString *out, const char *label, const char *text)
{
    if (!text)
        return;
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(text, -1));
    g_string_append_printf(out, "%-11s", label);
    for (const char *at = valid; *at; at++) {
        if (*at == '\n')
            g_string_append_printf(out, "\n%-11s", "");
        else
            g_string_append_c(out, g_ascii_iscntrl(*at) ? ' ' : *at);
    }
    g_string_append_c(out, '\n');
}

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
    [OC_KIND_REJECTS] = "refuses a call that eager runs",
    [OC_KIND_DATA_DEPENDENT] = "asks a needless data-dependent question",
    [OC_KIND_GUARD_LEAK] = "adds a needless guard",
    [OC_KIND_PATH] = "depends on strides that address nothing",
    [OC_KIND_ACCEPTS] = "accepts a call that eager refuses",
};

char *oc_repro_markdown(const oc_finding *finding, const oc_run *run, GError **error)
{
    g_autofree char *script = oc_repro_script(finding, run, error);
    if (!script)
        return NULL;
    g_autoptr(GString) facts = g_string_new(NULL), versions = g_string_new(NULL);
    add_field(facts, "case", finding->case_text);
    add_field(facts, "witness", finding->witness);
    add_field(facts, "expected", finding->expected);
    add_field(facts, "observed", finding->observed);
    add_field(facts, "at fault", finding->at_fault);
    add_field(facts, "detail", finding->detail);
    add_field(facts, "source", finding->source);
    add_field(facts, "dispatcher", finding->dispatcher);
    add_field(facts, "status", oc_status_names[finding->status]);
    add_field(facts, "contract", oc_contract_names[finding->contract]);
    add_field(versions, "PyTorch", run->torch_version);
    add_field(versions, "revision", run->torch_revision);
    add_field(versions, "device", finding->device);
    add_field(versions, "CPU", json_string_value(json_object_get(run->settings, "cpu_capability")));
    add_field(versions, "opconform", OC_VERSION);
    add_field(versions, "finding", finding->id);

    /* The script vouches for the operator's name: it is one of the parsed case. */
    GString *out = g_string_new(NULL);
    const oc_lane *lane = oc_finding_lane(finding);
    bool is_eagers = finding->kind == OC_KIND_PATH || finding->claim.blames_eager;
    bool raises_alone = finding->kind == OC_KIND_REJECTS && oc_lane_doubts_eager(lane);
    g_string_printf(out, "### Describe the bug\n\n`%s` %s %s.\n\n", finding->op,
                    raises_alone ? "raises for a valid call" : complaints[finding->kind],
                    (is_eagers ? OC_LANE_EAGER : lane)->in_words);
    add_block(out, "text", facts->str);
    add_block(g_string_append(out, "\n### To reproduce\n\n"), "python", script);
    add_block(g_string_append(out, "\n### Versions\n\n"), "text", versions->str);
    return g_string_free(out, false);
}
