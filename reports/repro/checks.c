#include "reports/repro/checks.h"

#include "cases/notation/notation.h"
#include "reports/repro/python.h"

#include <math.h>
#include <string.h>

enum { COMPILATION_S = 120 };

typedef struct {
    oc_parts *parts;
    const oc_finding *finding;
    const oc_lane *lane;
} choice;

bool oc_repro_is_about_schema(const oc_finding *finding)
{
    return finding->claim.check == OC_CHECK_SCHEMA_WRITE ||
           finding->claim.check == OC_CHECK_SCHEMA_ALIAS;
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

/* Turns "[2,3]" or "f32" into Python. */
static bool set_predicted(oc_parts *parts, const char *variable, const char *answer)
{
    oc_dtype dtype;
    if (has_only(answer, G_CSET_DIGITS "[-,]"))
        oc_parts_set(parts, variable, "torch.Size(%s)", answer);
    else if (answer && oc_dtype_from_name(answer, &dtype))
        oc_parts_set(parts, variable, "torch.%s", oc_dtype_describe(dtype)->torch_name);
    else
        return false;
    return true;
}

static const char *choose_received(choice it)
{
    const char *receiver = it.finding->claim.subject;
    if (!receiver || !oc_python_is_operator(receiver))
        return NULL;
    g_autofree char *op = oc_python_operator(receiver);
    oc_parts_set(it.parts, "op", "%s", op);
    set_text(it.parts, "receiver", receiver);
    return "check received";
}

static const char *choose_storage(choice it)
{
    const char *bytes = "((last + 1) * x.element_size(), x.untyped_storage().nbytes())";
    g_autofree char *known =
        oc_repro_lane_traces(it.lane) ? oc_parts_expand(it.parts, "known sizes") : NULL;
    oc_parts_set(it.parts, "needed_and_held", known ? "evaluate(%s, %s, (0, inf))" : "%s", bytes,
                 known);
    return "check storage";
}

static const char *choose_metadata(choice it, const char *property)
{
    const oc_finding *finding = it.finding;
    oc_parts_set(it.parts, "property", "%s", property);
    oc_parts_set(it.parts, "differs",
                 finding->kind == OC_KIND_STRIDE ? "strides_differ(a.shape, expected, observed)"
                                                 : "observed != expected");
    if (finding->status != OC_PREDICTED)
        return oc_repro_lane_traces(it.lane) ? "check traced metadata" : "check metadata";
    return set_predicted(it.parts, "predicted", finding->claim.expected) &&
                   set_predicted(it.parts, "seen", finding->claim.observed)
               ? "check prediction"
               : NULL;
}

static const char *choose_rejects(choice it)
{
    bool is_backward = it.finding->claim.check == OC_CHECK_BACKWARD;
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

static const char *choose_death(choice it, const oc_run *run)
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
static const char *choose_overrun(choice it)
{
    bool is_adjacent = !g_strcmp0(it.finding->claim.expected, it.finding->claim.place);
    oc_parts_set(it.parts, "is_out_of_reach", "%s", is_adjacent ? "" : " or not is_damaged");
    return g_str_equal(it.finding->device, "cpu") ? "check overrun" : "check device overrun";
}

/* NaN for what is no number. */
static void read_element(const char *text, double *real, double *imaginary)
{
    g_autoptr(oc_case) scratch = oc_case_new();
    const oc_value *value = text ? oc_value_parse(scratch->arena, text, NULL) : NULL;
    *real = !value ? NAN : value->kind == OC_VALUE_INT ? (double)value->integer : value->real;
    *imaginary = value ? value->imaginary : 0;
}

/* Half of the difference that was seen is too much to put down to rounding. */
static char *spell_tolerance(const oc_finding *finding)
{
    double real[2], imaginary[2];
    read_element(finding->claim.expected, &real[0], &imaginary[0]);
    read_element(finding->claim.observed, &real[1], &imaginary[1]);
    double gap = hypot(real[0] - real[1], imaginary[0] - imaginary[1]);
    return isfinite(gap) ? g_strdup_printf(", most=%.2g", gap / 2) : g_strdup("");
}

/* The script has a function for each invariant, under a name that nothing else can have. */
static const char *choose_invariant(choice it)
{
    const char *call = it.finding->claim.subject;
    if (!call || !g_regex_match_simple("^[a-z_]+\\([0-9x, -]*\\)\\z", call, 0, 0))
        return NULL;
    g_auto(GStrv) words = g_strsplit_set(call, "()", -1);
    g_autofree char *tolerance = spell_tolerance(it.finding);
    g_autoptr(GRegex) input = g_regex_new("x(\\d+)", 0, 0, NULL);
    g_autofree char *python = g_regex_replace(input, words[1], -1, 0, "inputs()[\\1]", 0, NULL);
    oc_parts_set(it.parts, "invariant", "invariant_%s(y, result%s%s)", words[0],
                 *python ? ", " : "", python);
    oc_parts_set(it.parts, "compared", "a, b%s", tolerance);
    return "check invariant";
}

static const char *choose_values(choice it, const char *compared)
{
    static const char *const checks[] = {"check output values", "check input values",
                                         "check gradients"};
    g_autofree char *tolerance = spell_tolerance(it.finding);
    oc_parts_set(it.parts, "compared", "%s%s", compared, tolerance);
    return checks[it.finding->claim.role];
}

/* The checks that take no variables of their own. */
static const struct {
    const char *part;
    bool needs_witness;
    const char *compiled_part; /* optional: in its place, in a lane that compiles */
} plain_checks[OC_CHECK_COUNT] = {
    [OC_CHECK_RESULT] = {"check numbers"},
    [OC_CHECK_SCHEMA_ALIAS] = {"check schema alias"},
    [OC_CHECK_ALIAS] = {"check alias"},
    [OC_CHECK_SCHEMA_WRITE] = {"check schema writes"},
    [OC_CHECK_INPUT_METADATA] = {"check input metadata"},
    [OC_CHECK_INPUT_WRITE] = {"check writes"},
    [OC_CHECK_OUTPUT_CONSTRAINT] = {"check promises"},
    [OC_CHECK_INPUT_CONSTRAINT] = {"check promises"},
    [OC_CHECK_PRECONDITION] = {"check precondition"},
    [OC_CHECK_QUESTION] = {"check question", true},
    [OC_CHECK_GUARD_MISSING] = {"check traced guard missing", true, "check compiled guard missing"},
    [OC_CHECK_PIN] = {"check traced pin", true, "check compiled pin"},
    [OC_CHECK_GUARD_LEAK] = {"check traced guard leak", true, "check compiled guard leak"},
    [OC_CHECK_PATH_VALUES] = {"check path values", true},
    [OC_CHECK_PATH] = {"check kernels", true},
};

const char *oc_repro_choose_check(oc_parts *parts, const oc_finding *finding, const oc_lane *lane,
                                  const oc_run *run)
{
    choice it = {parts, finding, lane};
    oc_check check = finding->claim.check;
    oc_parts_set(parts, "slot", "%d", MAX(finding->output, 0));
    oc_parts_set(parts, "index", "%d", finding->claim.index);
    set_text(parts, "expected", finding->expected);
    set_text(parts, "observed", finding->observed);
    set_refusals(parts, finding->exception);
    switch (check) {
    case OC_CHECK_VALUES:
        return choose_values(it, "a, b");
    case OC_CHECK_SORTED_VALUES:
        return choose_values(it, "in_order(a), in_order(b)");
    case OC_CHECK_MAGNITUDES:
        return choose_values(it, "a.abs(), b.abs()");
    case OC_CHECK_INVARIANT:
        return choose_invariant(it);
    case OC_CHECK_SIZE:
        return choose_metadata(it, "shape");
    case OC_CHECK_DTYPE:
        return choose_metadata(it, "dtype");
    case OC_CHECK_STRIDES:
        return choose_metadata(it, "stride()");
    case OC_CHECK_OFFSET:
        return choose_metadata(it, "storage_offset()");
    case OC_CHECK_RECEIVED:
        return choose_received(it);
    case OC_CHECK_STORAGE:
        return choose_storage(it);
    case OC_CHECK_STRUCTURE:
        return oc_repro_is_cross_device(finding) ? "check count" : "check structure";
    case OC_CHECK_IS_TENSOR:
    case OC_CHECK_IS_NONE:
        oc_parts_set(parts, "predicted", check == OC_CHECK_IS_TENSOR ? "True" : "False");
        return "check predicted tensor";
    case OC_CHECK_LENGTH:
        if (!has_only(finding->claim.expected, G_CSET_DIGITS))
            return NULL;
        oc_parts_set(parts, "index", "%s", finding->claim.expected);
        return "check predicted count";
    case OC_CHECK_REJECTS:
    case OC_CHECK_BACKWARD:
        return choose_rejects(it);
    case OC_CHECK_ACCEPTS:
        oc_parts_set(parts, "fails_later",
                     oc_repro_lane_traces(lane) ? " and not fails_at_run_time(f)" : "");
        return "check accepts";
    case OC_CHECK_CRASH:
    case OC_CHECK_HANG:
        return choose_death(it, run);
    case OC_CHECK_OVERRUN:
        return choose_overrun(it);
    case OC_CHECK_UNWRITTEN:
        oc_parts_set(parts, "with_memory",
                     g_str_equal(finding->device, "cpu") ? "with_cpu_memory"
                                                         : "with_device_memory");
        return "check unwritten";
    default:
        if (plain_checks[check].needs_witness && !finding->witness)
            return NULL;
        return oc_lane_compiles(lane) && plain_checks[check].compiled_part
                   ? plain_checks[check].compiled_part
                   : plain_checks[check].part;
    }
}
