/* One kind can stand for several claims, which oracles/findings/wording.h tells apart. */
#include "reports/repro/checks.h"

#include "cases/notation/notation.h"
#include "oracles/findings/wording.h"
#include "reports/repro/python.h"

#include <math.h>
#include <string.h>

enum { COMPILATION_S = 120 };

typedef struct {
    oc_parts *parts;
    const oc_finding *finding;
    const oc_lane *lane;
} claim;

bool oc_repro_is_about_schema(const oc_finding *finding)
{
    return oc_wording_matches(OC_SAYS_SCHEMA_UNCHANGED, finding->expected) ||
           oc_wording_matches(OC_SAYS_SCHEMA_NEW_STORAGE, finding->expected);
}

bool oc_repro_is_cross_device(const oc_finding *finding)
{
    oc_kind kind = finding->kind;
    return g_str_equal(finding->lane, "eager") && !g_str_equal(finding->device, "cpu") &&
           (kind == OC_KIND_VALUE || kind == OC_KIND_SIZE || kind == OC_KIND_BUFFER_SIZE ||
            kind == OC_KIND_DTYPE || kind == OC_KIND_STRUCTURE);
}

bool oc_repro_lane_traces(const oc_lane *lane)
{
    return lane->output == OC_YIELDS_TRACE;
}

static bool expects(claim it, const char *format)
{
    return oc_wording_matches(format, it.finding->expected);
}

/* Sets $index to the number that `format` has at `position`, if the expected text matches. */
static bool set_index(claim it, const char *format, int position)
{
    g_autofree char *index = oc_wording_read(format, it.finding->expected, position);
    if (index)
        oc_parts_set(it.parts, "index", "%s", index);
    return index != NULL;
}

/* What goes into a script unquoted must be no more than a name or a list of numbers. */
static bool has_only(const char *text, const char *letters)
{
    return text && *text && !text[strspn(text, letters)];
}

static void set_text(oc_parts *parts, const char *variable, const char *text)
{
    g_autofree char *literal = oc_python_text(text ? text : "");
    oc_parts_set(parts, variable, "%s", literal);
}

static void set_refusals(oc_parts *parts, const char *exception)
{
    const char *usual =
        "\"AssertionError\", \"IndexError\", \"RuntimeError\", \"TypeError\", \"ValueError\"";
    g_autofree char *own = oc_python_text(exception ? exception : "RuntimeError");
    if (strstr(usual, own))
        oc_parts_set(parts, "refusals", "%s", usual);
    else
        oc_parts_set(parts, "refusals", "%s, %s", own, usual);
}

/* Turns "size [2,3]" or "dtype f32" into Python. */
static bool set_predicted(oc_parts *parts, const char *variable, const char *text)
{
    g_autofree char *sizes = oc_wording_read(OC_SAYS_SIZE, text, 0),
                    *name = oc_wording_read(OC_SAYS_DTYPE, text, 0);
    oc_dtype dtype;
    if (has_only(sizes, G_CSET_DIGITS "[-,]"))
        oc_parts_set(parts, variable, "torch.Size(%s)", sizes);
    else if (name && oc_dtype_from_name(name, &dtype))
        oc_parts_set(parts, variable, "torch.%s", oc_dtype_describe(dtype)->torch_name);
    else
        return false;
    return true;
}

static const char *choose_structure(claim it)
{
    if (it.finding->status != OC_PREDICTED)
        return oc_repro_is_cross_device(it.finding) ? "check count" : "check structure";
    bool is_tensor = set_index(it, OC_SAYS_TENSOR_OUTPUT, 0);
    oc_parts_set(it.parts, "predicted", is_tensor ? "True" : "False");
    if (is_tensor || set_index(it, OC_SAYS_NONE_OUTPUT, 0))
        return "check predicted tensor";
    return set_index(it, OC_SAYS_ITEMS, 0) ? "check predicted count" : NULL;
}

static const char *choose_metadata(claim it)
{
    const oc_finding *finding = it.finding;
    bool is_traced = oc_repro_lane_traces(it.lane);
    g_autofree char *receiver = oc_wording_read(OC_SAYS_RECEIVES, finding->expected, 0);
    if (receiver && oc_python_is_operator(receiver)) {
        g_autofree char *op = oc_python_operator(receiver);
        oc_parts_set(it.parts, "op", "%s", op);
        set_text(it.parts, "receiver", receiver);
        return "check received";
    }
    if (expects(it, OC_SAYS_STORAGE_NEEDED)) {
        const char *bytes = "((last + 1) * x.element_size(), x.untyped_storage().nbytes())";
        g_autofree char *known = is_traced ? oc_parts_expand(it.parts, "known sizes") : NULL;
        if (is_traced)
            oc_parts_set(it.parts, "needed_and_held", "evaluate(%s, %s, (0, inf))", bytes, known);
        else
            oc_parts_set(it.parts, "needed_and_held", "%s", bytes);
        return "check storage";
    }
    static const char *const properties[OC_KIND_COUNT] = {[OC_KIND_SIZE] = "shape",
                                                          [OC_KIND_BUFFER_SIZE] = "shape",
                                                          [OC_KIND_DTYPE] = "dtype",
                                                          [OC_KIND_STRIDE] = "stride()",
                                                          [OC_KIND_OFFSET] = "storage_offset()"};
    oc_parts_set(it.parts, "property", "%s", properties[finding->kind]);
    oc_parts_set(it.parts, "differs",
                 finding->kind == OC_KIND_STRIDE ? "strides_differ(a.shape, expected, observed)"
                                                 : "observed != expected");
    if (finding->status != OC_PREDICTED)
        return is_traced ? "check traced metadata" : "check metadata";
    return set_predicted(it.parts, "predicted", finding->expected) &&
                   set_predicted(it.parts, "seen", finding->observed)
               ? "check prediction"
               : NULL;
}

static const char *choose_rejects(claim it)
{
    bool is_backward = expects(it, OC_SAYS_GRADIENTS);
    g_autofree char *run = oc_parts_expand(it.parts, "lane call");
    oc_parts_set(it.parts, "returned_by_eager",
                 is_backward ? "brief(gradients(*run_eager(f)))" : "brief(run_eager(f)[1])");
    oc_parts_set(it.parts, "returned_by_lane",
                 is_backward ? "brief(gradients(*%s))" : "brief(%s[1])", run);
    oc_parts_set(it.parts, "cause", oc_lane_compiles(it.lane) ? "root_cause(error)" : "error");
    oc_parts_set(it.parts, "is_refusal",
                 oc_lane_compiles(it.lane) ? "is_refusal(root_cause(error))"
                                           : "(is_from(f, error) and is_refusal(error))");
    return "check rejects";
}

static const char *choose_death(claim it, const oc_run *run)
{
    double timeout = json_number_value(json_object_get(run->settings, "timeout_s"));
    oc_parts_set(it.parts, "memory", "%" JSON_INTEGER_FORMAT,
                 json_integer_value(json_object_get(run->settings, "memory_mib")));
    if (it.finding->kind == OC_KIND_CRASH)
        oc_parts_set(it.parts, "watchdog", "faulthandler.enable()");
    else
        oc_parts_set(it.parts, "watchdog", "faulthandler.dump_traceback_later(%g, exit=True)",
                     2 * timeout + (oc_lane_compiles(it.lane) ? COMPILATION_S : 0));
    return "check death";
}

/* glibc notices a write only if it changes the byte right after a buffer. */
static const char *choose_overrun(claim it)
{
    g_autofree char *size = oc_wording_read(OC_SAYS_BUFFER, it.finding->expected, 0),
                    *nearest = oc_wording_read(OC_SAYS_OVERRUN, it.finding->observed, 2);
    oc_parts_set(it.parts, "is_out_of_reach", "%s",
                 size && !g_strcmp0(size, nearest) ? "" : " or not is_damaged");
    return g_str_equal(it.finding->device, "cpu") ? "check overrun" : "check device overrun";
}

/* The number that opens "0.5 at [2,3]", or NaN. */
static void read_element(const char *text, double *real, double *imaginary)
{
    g_autoptr(oc_case) scratch = oc_case_new();
    g_autofree char *word = g_strndup(text, strcspn(text, " "));
    const oc_value *value = oc_value_parse(scratch->arena, word, NULL);
    *real = !value ? NAN : value->kind == OC_VALUE_INT ? (double)value->integer : value->real;
    *imaginary = value ? value->imaginary : 0;
}

/* Half of the difference that was seen is too much to put down to rounding. */
static char *spell_tolerance(const oc_finding *finding)
{
    double real[2], imaginary[2];
    read_element(finding->expected, &real[0], &imaginary[0]);
    read_element(finding->observed, &real[1], &imaginary[1]);
    double gap = hypot(real[0] - real[1], imaginary[0] - imaginary[1]);
    return isfinite(gap) ? g_strdup_printf(", most=%.2g", gap / 2) : g_strdup("");
}

/* The script has a function for each invariant, under a name that nothing else can have. */
static const char *choose_invariant(claim it)
{
    g_autofree char *call = oc_wording_read(OC_SAYS_INVARIANT, it.finding->expected, 2),
                    *tolerance = spell_tolerance(it.finding);
    g_autofree char *name = oc_wording_read("%s(%s)", call, 0),
                    *arguments = oc_wording_read("%s(%s)", call, 1);
    if (!has_only(name, G_CSET_a_2_z "_") || arguments[strspn(arguments, G_CSET_DIGITS "x-, ")])
        return NULL;
    g_autoptr(GRegex) input = g_regex_new("x(\\d+)", 0, 0, NULL);
    g_autofree char *python = g_regex_replace(input, arguments, -1, 0, "inputs()[\\1]", 0, NULL);
    oc_parts_set(it.parts, "invariant", "invariant_%s(y, result%s%s)", name, *python ? ", " : "",
                 python);
    oc_parts_set(it.parts, "compared", "a, b%s", tolerance);
    return "check invariant";
}

static const char *choose_values(claim it)
{
    if (expects(it, OC_SAYS_INVARIANT))
        return choose_invariant(it);
    bool is_sorted = expects(it, OC_SAYS_SORTED_ELEMENT),
         is_magnitude = expects(it, OC_SAYS_MAGNITUDE);
    if (!is_sorted && !is_magnitude && !expects(it, OC_SAYS_ELEMENT))
        return "check numbers";
    g_autofree char *tolerance = spell_tolerance(it.finding);
    oc_parts_set(it.parts, "compared", "%s%s",
                 is_sorted      ? "in_order(a), in_order(b)"
                 : is_magnitude ? "a.abs(), b.abs()"
                                : "a, b",
                 tolerance);
    if (set_index(it, OC_SAYS_OF_INPUT, 1))
        return "check input values";
    return set_index(it, OC_SAYS_OF_GRADIENT, 1) ? "check gradients" : "check output values";
}

static const char *choose_mutation(claim it)
{
    if (oc_repro_is_about_schema(it.finding))
        return "check schema writes";
    if (set_index(it, OC_SAYS_INPUT_METADATA, 0))
        return "check input metadata";
    return set_index(it, OC_SAYS_INPUT_WRITE, 0) ? "check writes" : NULL;
}

static const char *choose_with_witness(claim it)
{
    const oc_finding *finding = it.finding;
    bool is_compiled = oc_lane_compiles(it.lane);
    if (expects(it, OC_SAYS_ASSERTION))
        return "check precondition";
    if (!finding->witness)
        return NULL;
    if (finding->kind == OC_KIND_PATH)
        return expects(it, OC_SAYS_SAME_VALUES) ? "check path values" : "check kernels";
    if (finding->kind == OC_KIND_DATA_DEPENDENT)
        return "check question";
    if (finding->kind == OC_KIND_GUARD_MISSING)
        return is_compiled ? "check compiled guard missing" : "check traced guard missing";
    if (oc_wording_mentions(finding->detail, OC_SAYS_ONE_FORMULA))
        return is_compiled ? "check compiled pin" : "check traced pin";
    return is_compiled ? "check compiled guard leak" : "check traced guard leak";
}

const char *oc_repro_choose_check(oc_parts *parts, const oc_finding *finding, const oc_lane *lane,
                                  const oc_run *run)
{
    claim it = {parts, finding, lane};
    oc_parts_set(parts, "slot", "%d", MAX(finding->output, 0));
    set_text(parts, "expected", finding->expected);
    set_text(parts, "observed", finding->observed);
    set_refusals(parts, finding->exception);
    if (oc_repro_lane_traces(lane) && !finding->exception &&
        oc_wording_matches(OC_SAYS_BROKEN_CONSTRAINT, finding->observed))
        return "check promises";
    switch (finding->kind) {
    case OC_KIND_SIZE:
    case OC_KIND_DTYPE:
    case OC_KIND_BUFFER_SIZE:
    case OC_KIND_STRIDE:
    case OC_KIND_OFFSET:
        return choose_metadata(it);
    case OC_KIND_STRUCTURE:
        return choose_structure(it);
    case OC_KIND_REJECTS:
        return choose_rejects(it);
    case OC_KIND_ACCEPTS:
        oc_parts_set(parts, "fails_later",
                     oc_repro_lane_traces(lane) ? " and not fails_at_run_time(f)" : "");
        return "check accepts";
    case OC_KIND_CRASH:
    case OC_KIND_HANG:
        return choose_death(it, run);
    case OC_KIND_VALUE:
        return choose_values(it);
    case OC_KIND_ALIAS:
        return oc_repro_is_about_schema(finding) ? "check schema alias" : "check alias";
    case OC_KIND_MUTATION:
        return choose_mutation(it);
    case OC_KIND_GUARD_MISSING:
    case OC_KIND_GUARD_LEAK:
    case OC_KIND_DATA_DEPENDENT:
    case OC_KIND_PATH:
        return choose_with_witness(it);
    case OC_KIND_OVERRUN:
        return choose_overrun(it);
    case OC_KIND_UNINITIALIZED:
        oc_parts_set(parts, "with_memory",
                     g_str_equal(finding->device, "cpu") ? "with_cpu_memory"
                                                         : "with_device_memory");
        return "check unwritten";
    case OC_KIND_COUNT:
        break;
    }
    return NULL;
}
