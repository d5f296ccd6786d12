#include "reports/repro/repro.h"

#include "cases/notation/notation.h"
#include "oracles/lanes/respelling.h"
#include "reports/repro/checks.h"
#include "reports/repro/excerpt.h"
#include "reports/repro/python.h"
#include "reports/repro/settings.h"

#include <string.h>

/* The keyword arguments of the runner; see probe/lanes/__init__.py. */
static char *spell_options(const oc_finding *finding, const oc_lane *lane, const oc_case *c)
{
    GString *out = g_string_new(NULL);
    g_autofree char *dims = oc_python_dynamic_dims(c);
    g_autofree char *respelling = oc_respelling_in_python(finding->claim.respelling);
    if (respelling)
        g_string_append_printf(out, ", spelling=%s", respelling);
    if (lane->backend)
        g_string_append_printf(out, ", backend=\"%s\"", lane->backend);
    if (oc_lane_compiles(lane))
        g_string_append_printf(out, ", dynamic=%s", dims);
    if (lane->alternate &&
        (finding->claim.is_alternate || !g_strcmp0(finding->dispatcher, "python")))
        g_string_append(out, ", alternate=True");
    return g_string_free(out, false);
}

/* Takes over the body. */
static void add_function(GString *out, const char *name, const char *parameters, char *body)
{
    g_string_append_printf(out, "def %s(%s):\n%s\n\n\n", name, parameters, body);
    g_free(body);
}

/* lane(f) makes the kind of arguments that the runner takes, and calls it. */
static void add_lane(GString *out, oc_spelling how, const oc_finding *finding, const char *options)
{
    const oc_lane *lane = oc_finding_lane(finding);
    GString *body = g_string_new(NULL);
    if (oc_repro_is_cross_device(finding)) {
        add_function(out, "device_inputs", "", oc_python_inputs(how, false));
        g_string_printf(body, "    global place\n    args, place = device_inputs(), \"%s\"\n",
                        how.device);
        g_string_append(
            body,
            "    result, place = run_eager(f, args), \"cpu\"\n    return args, settled(result)");
        add_function(out, "lane", "f", g_string_free(body, false));
        return;
    }
    if (finding->claim.blames_eager) {
        add_function(out, "right", "*args",
                     g_strdup_printf("    return run_%s(f, list(args)%s)", lane->runner, options));
        add_function(out, "lane", "_", g_strdup("    return eager(f, inputs)"));
        g_string_free(body, true);
        return;
    }
    if (lane->output == OC_YIELDS_TRACE) {
        g_autofree char *names = oc_python_symbol_names(how.c, false),
                        *ints = oc_python_symbol_names(how.c, true),
                        *values = oc_python_symbol_values(how.c);
        add_function(out, "symbolic_inputs", names, oc_python_inputs(how, true));
        g_string_printf(body,
                        "    args = Trace(ShapeEnv(), symbolic_inputs, %s, ints=[%s], unbacked=%s)",
                        values, ints, lane->symbol == 'u' ? "True" : "False");
    } else if (lane->output >= OC_YIELDS_VALUES) {
        g_string_assign(body, "    args = inputs()");
    } else if (g_str_equal(how.device, "cpu")) {
        g_string_assign(
            body, "    mode = new_fake_mode()\n    args = [mode.from_tensor(x) for x in inputs()]");
    } else {
        add_function(out, "fake_inputs", "mode", oc_python_inputs(how, true));
        g_string_assign(body, "    mode = new_fake_mode()\n    args = fake_inputs(mode)");
    }
    bool runs_later = lane->output >= OC_YIELDS_VALUES && !g_str_equal(how.device, "cpu");
    g_string_append_printf(body, "\n    return args, %srun_%s(f, args%s%s)%s",
                           runs_later ? "settled(" : "", lane->runner,
                           lane->output == OC_YIELDS_METADATA ? ", mode" : "", options,
                           runs_later ? ")" : "");
    add_function(out, "lane", "f", g_string_free(body, false));
}

/* The finding belongs to a prefix that ends in its operator. Where the case calls that more than
 * once, each such prefix gets a function. Returns their names, or NULL if there is none. */
static char **add_calls(GString *out, oc_spelling how, const oc_finding *finding)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(how.c, OC_VALUE_CALL);
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(guint));
    g_autoptr(GString) functions = g_string_new(NULL);
    for (guint end = 1; end <= calls->len; end++)
        if (g_str_equal(((const oc_value *)calls->pdata[end - 1])->text, finding->op))
            g_array_append_val(ends, end);
    if (ends->len == 0)
        return NULL;
    oc_check check = finding->claim.check;
    bool is_about_schema = check == OC_CHECK_SCHEMA_WRITE || check == OC_CHECK_SCHEMA_ALIAS;
    char **names = g_new0(char *, ends->len + 1);
    for (guint i = 0; i < ends->len; i++) {
        guint end = g_array_index(ends, guint, i);
        names[i] = ends->len == 1 ? g_strdup("f") : g_strdup_printf("first_%u", end);
        g_autofree char *function =
            oc_python_function(how, names[i], end == calls->len ? 0 : (int)end, is_about_schema);
        g_string_append_printf(functions, "%s\n\n\n", function);
    }
    g_autofree char *placed = g_strdup_printf("device=\"%s:0\"", how.device);
    if (oc_repro_is_cross_device(finding)) {
        g_string_replace(functions, placed, "device=place", 0);
        g_string_append(out, "place = \"cpu\"  # where factories make their tensors\n");
    }
    /* In the call itself, an error would pass for the end of a crash or a hang. */
    if (oc_finding_is_death(finding)) {
        g_string_append(out, "# A build that lacks one of these says nothing about the defect.\n");
        for (guint i = 0; i < g_array_index(ends, guint, ends->len - 1); i++) {
            g_autofree char *op = oc_python_operator(((const oc_value *)calls->pdata[i])->text);
            g_string_append_printf(out, "needed = %s\n", op);
        }
    }
    g_string_append_printf(out, "\n\n%s", functions->str);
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

static char *assemble(const oc_finding *finding, const oc_run *run, const oc_case *c,
                      const char *body, GError **error)
{
    const oc_lane *lane = oc_finding_lane(finding);
    g_autofree char *environment = oc_repro_environment(run->settings),
                    *setup = oc_repro_setup(run->settings, finding, c),
                    *code = g_strconcat(setup, body, NULL);
    g_autofree char *script = oc_excerpt_around(lane->runner, environment, code, error);
    if (!script)
        return NULL;
    const char *ending = finding->kind == OC_KIND_CRASH
                             ? "Dies while the defect is there. Exits with 0"
                             : "Exits with 1 while the defect is there, 0";
    g_autofree char *version = g_strdup(run->torch_version ? run->torch_version : "?");
    g_strcanon(version, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+.-_", '?');
    return g_strdup_printf("# %s: %s in the %s lane on %s, found in PyTorch %s.\n"
                           "# %s once it is gone, and 125 after any other error.\n%s",
                           finding->op, oc_kind_names[finding->kind],
                           finding->claim.blames_eager ? OC_LANE_EAGER->name : finding->lane,
                           finding->device, version, ending, script);
}

static oc_symbol_style symbol_style(const oc_lane *lane)
{
    if (lane->output == OC_YIELDS_TRACE)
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

/* The case, its inputs and the call of its check. NULL where the finding lacks something. */
static char *write_body(const oc_finding *finding, const oc_run *run, const oc_case *c,
                        const oc_case *witness)
{
    const oc_lane *lane = oc_finding_lane(finding);
    g_autofree char *respelling = oc_respelling_in_python(finding->claim.respelling);
    if (!lane || !calls_only_operators(c) || (oc_lane_doubts_eager(lane) && !respelling) ||
        !g_regex_match_simple("^[a-z][a-z0-9_]*$", finding->device, G_REGEX_DOLLAR_ENDONLY, 0))
        return NULL;
    oc_spelling how = {c, symbol_style(lane), finding->device}, real = how;
    real.device = oc_repro_is_cross_device(finding) ? "cpu" : how.device;
    g_autoptr(GString) out = g_string_new(NULL);
    g_auto(GStrv) names = add_calls(out, how, finding);
    g_autofree char *options = spell_options(finding, lane, c);
    g_autofree char *check = names ? oc_repro_check(finding, run, c, witness, options) : NULL;
    if (!check)
        return NULL;
    add_function(out, "inputs", "", oc_python_inputs(real, false));
    real.c = witness;
    if (witness)
        add_function(out, "witness_inputs", "", oc_python_inputs(real, false));
    if (strstr(check, ", lane"))
        add_lane(out, how, finding, options);
    if (oc_finding_is_death(finding) && lane->output != OC_YIELDS_METADATA)
        g_string_append(out, "needed = inputs()\n");
    /* The lane gives what is expected, and eager is put to the test. */
    g_autoptr(GString) call = g_string_new(check);
    if (finding->claim.blames_eager)
        g_string_replace(call, "(f, ", "(right, ", 1);
    g_autofree char *whole = for_each_function(call->str, names);
    return g_strconcat(out->str, whole, NULL);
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
    g_autofree char *body = write_body(finding, run, c, witness);
    if (!body)
        oc_fail(error, OC_ERROR_INPUT, "%s does not hold what a script for its kind needs",
                finding->id);
    return body ? assemble(finding, run, c, body, error) : NULL;
}
