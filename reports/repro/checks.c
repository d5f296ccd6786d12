/* One kind can stand for several claims, which the judges tell apart in the finding's texts. */
#include "reports/repro/checks.h"

#include "cases/notation.h"
#include "reports/repro/python.h"

#include <math.h>
#include <string.h>

enum { COMPILATION_S = 120 };

typedef struct {
    oc_parts *parts;
    const oc_finding *finding;
    oc_lane lane;
} claim;

bool oc_repro_is_about_schema(const oc_finding *finding)
{
    return g_str_has_suffix(finding->expected, "as the schema says");
}

bool oc_repro_is_across_devices(const oc_finding *finding)
{
    oc_kind kind = finding->kind;
    return g_str_equal(finding->lane, "eager") && !g_str_equal(finding->device, "cpu") &&
           (kind == OC_KIND_VALUE || kind == OC_KIND_SIZE || kind == OC_KIND_BUFFER_SIZE ||
            kind == OC_KIND_DTYPE || kind == OC_KIND_STRUCTURE);
}

bool oc_repro_lane_traces(oc_lane lane)
{
    return lane == OC_LANE_SYMBOLIC || lane == OC_LANE_UNBACKED;
}

/* The pattern's one group, or NULL. */
static char *capture(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool set_index(claim it, const char *pattern)
{
    g_autofree char *index = capture(pattern, it.finding->expected);
    if (index)
        oc_parts_set(it.parts, "index", "%s", index);
    return index != NULL;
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
    g_autofree char *sizes = capture("^size (\\[[-0-9,]*\\])$", text);
    oc_dtype dtype;
    if (sizes)
        oc_parts_set(parts, variable, "torch.Size(%s)", sizes);
    else if (g_str_has_prefix(text, "dtype ") && oc_dtype_from_name(strchr(text, ' ') + 1, &dtype))
        oc_parts_set(parts, variable, "torch.%s", oc_dtype_describe(dtype)->torch_name);
    else
        return false;
    return true;
}

static const char *choose_structure(claim it)
{
    if (it.finding->status != OC_PREDICTED)
        return oc_repro_is_across_devices(it.finding) ? "check count" : "check structure";
    oc_parts_set(it.parts, "predicted", *it.finding->expected == 'a' ? "True" : "False");
    if (set_index(it, " as output ([0-9]+)$"))
        return "check predicted tensor";
    return set_index(it, "^([0-9]+) items?$") ? "check predicted count" : NULL;
}

static const char *choose_metadata(claim it)
{
    const oc_finding *finding = it.finding;
    bool is_traced = oc_repro_lane_traces(it.lane);
    g_autofree char *receiver = capture("^([\\w.]+) receives ", finding->expected);
    if (receiver) {
        g_autofree char *op = oc_python_operator(receiver);
        oc_parts_set(it.parts, "op", "%s", op);
        set_text(it.parts, "receiver", receiver);
        return "check received";
    }
    if (g_str_has_prefix(finding->expected, "a storage of")) {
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
    bool is_backward = g_str_equal(it.finding->expected, "gradients");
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
    g_autofree char *size = capture("buffer of ([0-9]+) bytes", it.finding->expected),
                    *nearest = capture("offset (-?[0-9]+)$", it.finding->observed);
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

static const char *choose_values(claim it)
{
    const char *expected = it.finding->expected;
    if (!strstr(expected, " at "))
        return "check numbers";
    g_autofree char *tolerance = spell_tolerance(it.finding);
    oc_parts_set(it.parts, "compared", "%s%s",
                 strstr(expected, "once sorted")    ? "in_order(a), in_order(b)"
                 : strstr(expected, "in magnitude") ? "a.abs(), b.abs()"
                                                    : "a, b",
                 tolerance);
    if (set_index(it, " of input ([0-9]+)$"))
        return "check input values";
    return set_index(it, " of gradient ([0-9]+)$") ? "check gradients" : "check output values";
}

static const char *choose_mutation(claim it)
{
    if (oc_repro_is_about_schema(it.finding))
        return "check schema writes";
    if (set_index(it, "^input ([0-9]+) ends as "))
        return "check input metadata";
    return set_index(it, "^input ([0-9]+) is ") ? "check writes" : NULL;
}

static const char *choose_with_witness(claim it)
{
    const oc_finding *finding = it.finding;
    bool is_compiled = oc_lane_compiles(it.lane);
    if (!finding->witness)
        return NULL;
    if (finding->kind == OC_KIND_PATH)
        return g_str_equal(finding->expected, "the same values") ? "check path values"
                                                                 : "check kernels";
    if (finding->kind == OC_KIND_DATA_DEPENDENT)
        return "check question";
    if (finding->kind == OC_KIND_GUARD_MISSING)
        return is_compiled ? "check compiled guard missing" : "check traced guard missing";
    if (finding->detail && strstr(finding->detail, "one formula fits"))
        return is_compiled ? "check compiled pin" : "check traced pin";
    return is_compiled ? "check compiled guard leak" : "check traced guard leak";
}

const char *oc_repro_choose_check(oc_parts *parts, const oc_finding *finding, oc_lane lane,
                                  const oc_run *run)
{
    claim it = {parts, finding, lane};
    oc_parts_set(parts, "slot", "%d", MAX(finding->output, 0));
    set_text(parts, "expected", finding->expected);
    set_text(parts, "observed", finding->observed);
    set_refusals(parts, finding->exception);
    if (oc_repro_lane_traces(lane) && !finding->exception &&
        g_str_has_suffix(finding->observed, "which does not hold"))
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
