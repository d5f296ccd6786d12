#include "reports/repro/repro.h"

#include "cases/notation/notation.h"
#include "oracles/judges/dynamic/trace.h"
#include "reports/repro/checks.h"
#include "reports/repro/python.h"
#include "reports/repro/settings.h"

static void take(oc_parts *parts, const char *variable, char *value)
{
    oc_parts_set(parts, variable, "%s", value);
    g_free(value);
}

static void describe_lane(oc_parts *parts, const oc_finding *finding, const oc_lane *lane,
                          const oc_case *c)
{
    g_autofree char *runner = g_strconcat("run_", lane->runner, NULL);
    bool is_inductors = finding->claim.is_alternate;
    g_autofree char *dims = oc_python_dynamic_dims(c);
    oc_parts_set(parts, "device", "%s", finding->device);
    oc_parts_set(parts, "run", "%s", oc_repro_is_cross_device(finding) ? "run_on_device" : runner);
    oc_parts_set(parts, "dispatcher", "%s",
                 g_strcmp0(finding->dispatcher, "python") ? "" : ", enable_python_dispatcher()");
    oc_parts_set(parts, "fake_args",
                 g_str_equal(finding->device, "cpu") ? "[mode.from_tensor(x) for x in inputs()]"
                                                     : "fake_inputs(mode)");
    oc_parts_set(parts, "table", is_inductors ? "decompositions" : "decomposition_table");
    oc_parts_set(parts, "backend", "%s", lane->backend ? lane->backend : "");
    oc_parts_set(parts, "dynamic_dims", "%s", dims);
    oc_parts_set(parts, "compiled_args",
                 g_str_equal(dims, "[]") ? "inputs()" : "dynamic(inputs())");
    oc_parts_set(parts, "compares_placement", oc_trace_lays_out_freely(lane, c) ? "False" : "True");
    take(parts, "symbols", oc_python_symbols(c, lane->symbol == 'u'));
}

static void describe_inputs(oc_parts *parts, oc_spelling how, const oc_case *witness)
{
    take(parts, "inputs", oc_python_inputs(how));
    take(parts, "blank_inputs", oc_python_blank_inputs(how));
    take(parts, "values", oc_python_symbol_values(how.c));
    if (!witness)
        return;
    how.c = witness;
    take(parts, "witness_inputs", oc_python_inputs(how));
    take(parts, "witness_values", oc_python_symbol_values(witness));
}

/* The finding belongs to a prefix that ends in its operator. Where the case calls that more than
 * once, each such prefix gets a function. Returns their names, or NULL if there is none. */
static char **describe_calls(oc_parts *parts, oc_spelling how, const oc_finding *finding)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(how.c, OC_VALUE_CALL);
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(guint));
    g_autoptr(GString) functions = g_string_new(NULL), needs = g_string_new(NULL);
    for (guint end = 1; end <= calls->len; end++)
        if (g_str_equal(((const oc_value *)calls->pdata[end - 1])->text, finding->op))
            g_array_append_val(ends, end);
    if (ends->len == 0)
        return NULL;
    char **names = g_new0(char *, ends->len + 1);
    for (guint i = 0; i < ends->len; i++) {
        guint end = g_array_index(ends, guint, i);
        names[i] = ends->len == 1 ? g_strdup("f") : g_strdup_printf("first_%u", end);
        g_autofree char *function = oc_python_function(
            how, names[i], end == calls->len ? 0 : (int)end, oc_repro_is_about_schema(finding));
        g_string_append_printf(functions, "%s%s", i ? "\n\n\n" : "", function);
    }
    for (guint i = 0; i < g_array_index(ends, guint, ends->len - 1); i++) {
        g_autofree char *op = oc_python_operator(((const oc_value *)calls->pdata[i])->text);
        g_string_append_printf(needs, "%s%s", i ? ", " : "", op);
    }
    g_autofree char *placed = g_strdup_printf("device=\"%s:0\"", how.device);
    if (oc_repro_is_cross_device(finding))
        g_string_replace(functions, placed, "device=place", 0);
    oc_parts_set(parts, "functions", "%s", functions->str);
    oc_parts_set(parts, "needs", "%s%s", needs->str,
                 oc_finding_lane(finding) == oc_lane_for_tracing(0) ? "" : ", inputs()");
    take(parts, "op", oc_python_operator(finding->op));
    return names;
}

static char *for_each_function(const char *check, char **names)
{
    if (!names[1])
        return g_strdup(check);
    g_autofree char *listed = g_strjoinv(", ", names);
    GString *loop = g_string_new(NULL);
    g_string_printf(loop, "for f in (%s):\n%s", listed, check);
    g_string_replace(loop, "\n", "\n    ", 0);
    return g_string_free(loop, false);
}

static char *assemble(const oc_parts *parts, const oc_finding *finding, const oc_run *run,
                      const oc_lane *lane, const char *check)
{
    g_autofree char *environment = oc_repro_environment(parts, run->settings, lane),
                    *setup = oc_repro_setup(parts, run->settings, lane, finding),
                    *code = g_strconcat(environment, setup, check, NULL);
    g_autoptr(GString) standard = g_string_new(NULL), of_torch = g_string_new(NULL),
                       definitions = g_string_new(NULL);
    oc_parts_gather(parts, code, standard, of_torch, definitions);

    g_autofree char *opening =
        oc_parts_expand(parts, finding->kind == OC_KIND_CRASH ? "opening of a crash" : "opening");
    g_autofree char *version = g_strdup(run->torch_version ? run->torch_version : "?");
    g_strcanon(version, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+.-_", '?');
    return g_strdup_printf(
        "# %s: %s in the %s lane on %s, found in PyTorch %s.\n%s\n"
        "%s\n%s\nimport torch\n%s\n%s%s%s%s\n",
        finding->op, oc_kind_names[finding->kind], finding->lane, finding->device, version, opening,
        standard->str, environment, of_torch->str, setup,
        g_str_has_prefix(definitions->str, "def ") ? "\n\n" : "", definitions->str, check);
}

static oc_symbol_style symbol_style(const oc_lane *lane)
{
    if (oc_repro_lane_traces(lane))
        return OC_SYMBOLS_TRACED;
    return oc_lane_compiles(lane) ? OC_SYMBOLS_OF_SIZES : OC_SYMBOLS_CONSTANT;
}

/* A stored case is held against no catalog, and torch.ops also has methods that load code. */
static bool calls_only_operators(const oc_case *c)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    for (guint i = 0; i < calls->len; i++)
        if (!oc_python_is_operator(((const oc_value *)calls->pdata[i])->text))
            return false;
    return true;
}

char *oc_repro_script(const oc_finding *finding, const oc_run *run, GError **error)
{
    g_autoptr(oc_case) c = oc_case_parse(finding->case_text, error);
    g_autoptr(oc_case) witness =
        c && finding->witness ? oc_case_parse(finding->witness, error) : NULL;
    if (!c || (finding->witness && !witness)) {
        g_prefix_error(error, "%s has a case that cannot be read: ", finding->id);
        return NULL;
    }
    const oc_lane *lane = oc_finding_lane(finding);
    g_autoptr(oc_parts) parts = oc_parts_new();
    oc_spelling how = {c, !lane ? OC_SYMBOLS_CONSTANT : symbol_style(lane), finding->device};
    g_auto(GStrv) names = describe_calls(parts, how, finding);
    const char *name = NULL;
    if (lane && names && calls_only_operators(c) &&
        g_regex_match_simple("^[a-z]+$", finding->device, G_REGEX_DOLLAR_ENDONLY, 0)) {
        describe_lane(parts, finding, lane, c);
        take(parts, "device_inputs", oc_python_inputs(how));
        how.device = oc_repro_is_cross_device(finding) ? "cpu" : how.device;
        describe_inputs(parts, how, witness);
        name = oc_repro_choose_check(parts, finding, lane, run);
    }
    if (!name) {
        oc_fail(error, OC_ERROR_INPUT, "%s does not hold what a script for its kind needs",
                finding->id);
        return NULL;
    }
    g_autofree char *check = oc_parts_expand(parts, name), *whole = for_each_function(check, names);
    return assemble(parts, finding, run, lane, whole);
}
