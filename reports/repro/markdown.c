/* A report to file, in the form of PyTorch's template for compiler bugs. Whatever comes from a case
 * or from PyTorch goes inside a fence that it cannot close. */
#include "reports/repro/repro.h"

#include "reports/formats/title.h"
#include "reports/repro/demo.h"
#include "reports/repro/settings.h"

#include <string.h>

char *oc_without_folders(const char *text)
{
    g_autoptr(GRegex) folders =
        g_regex_new("(?<![\\w.)\\]]|:/)(/[^\\s/]+)+/", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(folders, text, -1, 0, "", 0, NULL);
}

static void add_block(GString *out, const char *language, const char *text)
{
    size_t longest = 2;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_string_append_printf(out, "\n%s%s\n%s%s\n", fence, language, text, fence);
}

static void add_field(GString *out, const char *label, const char *text)
{
    if (!text)
        return;
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(text, -1)),
                    *bare = oc_without_folders(valid);
    int width = *label ? 11 : 0;
    g_string_append_printf(out, "%-*s", width, label);
    for (const char *at = bare; *at; at++) {
        if (*at == '\n')
            g_string_append_printf(out, "\n%-*s", width, "");
        else
            g_string_append_c(out, g_ascii_iscntrl(*at) ? ' ' : *at);
    }
    g_string_append_c(out, '\n');
}

char *oc_repro_short_script(const oc_finding *finding, const oc_run *run)
{
    oc_demo demo;
    json_auto_t *held = oc_demo_parse(finding->triage.demo, &demo);
    g_autofree char *prelude = held ? oc_repro_prelude(run->settings) : NULL;
    return held ? oc_demo_script(&demo, OC_BOTH_WAYS, prelude) : NULL;
}

static void add_demonstration(GString *out, const oc_finding *finding, const char *script)
{
    oc_demo demo;
    json_auto_t *held = oc_demo_parse(finding->triage.demo, &demo);
    const oc_triage *triage = &finding->triage;
    bool is_wrong_first = demo.is_first_wrong != oc_demo_is_reversed(&demo);
    g_autoptr(GString) output = g_string_new(NULL);
    add_field(output, "", is_wrong_first ? triage->wrong : triage->right);
    add_field(output, "", is_wrong_first ? triage->right : triage->wrong);
    add_block(out, "python", script);
    bool ends_early = demo.symptom >= OC_KIND_CRASH;
    g_string_append(out, ends_early ? "\nOutput, with the error in short:\n" : "\nOutput:\n");
    add_block(out, "text", output->str);
    if (g_strcmp0(finding->at_fault, OC_FAULT_UNKNOWN) == 0)
        g_string_append(out, "\nNo third way to compute it could tell which answer is right.\n");
    else if (!ends_early)
        g_string_append_printf(out, "\nThe %s answer is the wrong one.\n",
                               is_wrong_first ? "first" : "second");
}

/* The long script loads files by their names, from the folder that it runs in. */
static char *write_long_script(const oc_finding *finding, const oc_run *run, GError **error)
{
    json_auto_t *settings = json_deep_copy(run->settings);
    size_t index;
    json_t *load;
    json_array_foreach (json_object_get(settings, "load"), index, load) {
        const char *name = json_is_string(load) ? strrchr(json_string_value(load), '/') : NULL;
        g_autofree char *relative = name ? g_strconcat(".", name, NULL) : NULL;
        if (relative)
            json_string_set(load, relative);
    }
    oc_run local = *run;
    local.settings = settings;
    return oc_repro_script(finding, &local, error);
}

static void add_finding(GString *out, const oc_finding *finding, const char *script)
{
    g_autoptr(GString) facts = g_string_new(NULL);
    add_field(facts, "case", finding->case_text);
    add_field(facts, "witness", finding->witness);
    add_field(facts, "expected", finding->expected);
    add_field(facts, "observed", finding->observed);
    add_field(facts, "at fault", finding->at_fault);
    add_field(facts, "detail", finding->detail);
    add_field(facts, "dispatcher", finding->dispatcher);
    add_field(facts, "status", oc_status_names[finding->status]);
    add_field(facts, "contract", oc_contract_names[finding->contract]);
    add_field(facts, "impact", oc_impact_names[finding->triage.impact]);
    add_field(facts, "note", finding->triage.note);
    add_block(out, "text", facts->str);
    g_string_append(out,
                    "\nNo short script in the public API is known to show it. This one does:\n");
    add_block(out, "python", script);
}

static void add_versions(GString *out, const oc_finding *finding, const oc_run *run)
{
    g_autoptr(GString) versions = g_string_new(NULL);
    add_field(versions, "PyTorch", run->torch_version);
    add_field(versions, "revision", run->torch_revision);
    add_field(versions, "first bad", finding->first_bad);
    add_field(versions, "last good", finding->last_good);
    add_field(versions, "device", finding->device);
    add_field(versions, "CPU", json_string_value(json_object_get(run->settings, "cpu_capability")));
    add_field(versions, "opconform", OC_VERSION);
    add_field(versions, "finding", finding->id);
    add_block(g_string_append(out, "\n### Versions\n"), "text", versions->str);
}

char *oc_repro_markdown(const oc_finding *finding, const oc_run *run, GError **error)
{
    g_autofree char *short_script = oc_repro_short_script(finding, run);
    g_autofree char *long_script = short_script ? NULL : write_long_script(finding, run, error);
    if (!short_script && !long_script)
        return NULL;
    g_autofree char *title = g_strcanon(oc_finding_title(finding),
                                        G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " ._,=-", '?');
    GString *out = g_string_new(NULL);
    g_string_printf(out, "# %s\n\n### 🐛 Describe the bug\n\n%s.\n", title, title);
    if (short_script)
        add_demonstration(out, finding, short_script);
    else
        add_finding(out, finding, long_script);

    g_autoptr(GString) logs = g_string_new(NULL);
    if (finding->kind == OC_KIND_REJECTS || oc_finding_is_death(finding))
        add_field(logs, "error", finding->observed);
    add_field(logs, "source", finding->source);
    add_field(logs, "site",
              g_strcmp0(finding->triage.site, finding->source) ? finding->triage.site : NULL);
    g_string_append(out, logs->len ? "\n### Error logs\n" : "\n### Error logs\n\nNone.\n");
    if (logs->len)
        add_block(out, "text", logs->str);
    add_versions(out, finding, run);
    return g_string_free(out, false);
}
