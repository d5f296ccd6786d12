#include "reports/repro/checks.h"

#include "cases/notation/notation.h"
#include "oracles/judges/dynamic/trace.h"
#include "reports/repro/python.h"

#include <math.h>
#include <string.h>

enum { COMPILATION_S = 120 };

#define READ "lambda args, result: "
#define SAME(what) "check_same(f, inputs, lane, " READ what ")"
#define VALUES(what) "check_values(f, inputs, lane, " READ what "$most)"
#define PREDICTION(what) "check_prediction(f, lane, " READ what ")"
#define METADATA(what)                                                                             \
    "check_metadata(f, inputs, lane, $slot, lambda x: x." what ")",                                \
        "check_traced_metadata(f, inputs, lane, $slot, lambda x: x." what ")"
#define REJECTS(what)                                                                              \
    "check_rejects(f, inputs, lane, " READ what ", $exception)",                                   \
        .compiled = "check_rejects(f, inputs, lane, " READ what ", $exception, root_cause)"

/* Any but the first is optional, and takes its place in such a lane or for such a finding. A claim
 * has no script if its call has a $variable that the finding gives no value. */
static const struct {
    const char *plain, *traced, *compiled, *predicted;
    const char *by_runner; /* for a compiler other than torch.compile with PyTorch's backends */
} calls[OC_CHECK_COUNT] = {
    [OC_CHECK_INVARIANT] = {VALUES("[$invariant for y in $tensors[:1]]")},
    [OC_CHECK_SORTED_VALUES] = {VALUES("map(in_order, $tensors)")},
    [OC_CHECK_MAGNITUDES] = {VALUES("map(torch.abs, $tensors)")},
    [OC_CHECK_VALUES] = {VALUES("$tensors")},
    [OC_CHECK_RESULT] = {SAME("repr(result)")},
    [OC_CHECK_OVERRUN] = {"$overrun"},
    [OC_CHECK_UNWRITTEN] = {"check_unwritten(f, inputs, $slot, $memory)"},
    [OC_CHECK_GUARD_MISSING] =
        {.traced = "check_traced_guard_missing(f, lane, $witness, $values, placed=$placed)",
         "check_compiled_guard_missing(f, inputs, $witness$options)",
         .by_runner = "check_other_size(f, inputs, $witness, $run$options)"},
    [OC_CHECK_SCHEMA_ALIAS] = {"check_schema_alias(f, inputs, $op, $slot)"},
    [OC_CHECK_ALIAS] = {"check_alias(f, inputs, lane, $slot)"},
    [OC_CHECK_SCHEMA_WRITE] = {"check_schema_writes(f, inputs, $op)"},
    [OC_CHECK_INPUT_METADATA] = {SAME("brief(args[$index])")},
    [OC_CHECK_INPUT_WRITE] = {"check_writes(f, inputs, lane, $index)"},
    [OC_CHECK_OUTPUT_CONSTRAINT] = {"check_promises(f, inputs, lane)"},
    [OC_CHECK_SIZE] = {METADATA("shape"),
                       .predicted = PREDICTION("[x.shape for x in $tensors], $predicted, $seen")},
    [OC_CHECK_DTYPE] = {METADATA("dtype"),
                        .predicted = PREDICTION("[x.dtype for x in $tensors], $predicted, $seen")},
    [OC_CHECK_IS_TENSOR] = {PREDICTION("[bool(output(result, $index))], True")},
    [OC_CHECK_IS_NONE] = {PREDICTION("[bool(output(result, $index))], False")},
    [OC_CHECK_LENGTH] = {PREDICTION("list_lengths(result), $predicted")},
    [OC_CHECK_STRUCTURE] = {SAME("$structure")},
    [OC_CHECK_STORAGE] = {"check_storage(f, lane, $slot)",
                          "check_storage(f, lane, $slot, evaluate_bytes)"},
    [OC_CHECK_RECEIVED] = {.compiled = "check_received(f, inputs, $receiver$options)"},
    [OC_CHECK_STRIDES] = {METADATA("stride(), is_stride=True")},
    [OC_CHECK_OFFSET] = {METADATA("storage_offset()")},
    [OC_CHECK_CRASH] = {"check_death(f, lane, $observed, memory_mib=$mib)"},
    [OC_CHECK_HANG] = {"check_death(f, lane, $observed, memory_mib=$mib, patience_s=$patience)"},
    [OC_CHECK_INPUT_CONSTRAINT] = {"check_promises(f, inputs, lane)"},
    [OC_CHECK_BACKWARD] = {REJECTS("brief(gradients(args, result))")},
    [OC_CHECK_REJECTS] = {REJECTS("brief(result)")},
    [OC_CHECK_PRECONDITION] = {"check_precondition(f, inputs, lane)"},
    [OC_CHECK_QUESTION] = {"check_question(f, inputs, lane, $witness, $values)"},
    [OC_CHECK_PIN] = {.traced = "check_traced_pin(f, inputs, lane, $witness, $values)",
                      "check_compiled_pin(f, inputs, $witness$options)"},
    [OC_CHECK_GUARD_LEAK] =
        {.traced = "check_traced_guard_leak(f, lane, $witness, $values, placed=$placed)",
         "check_compiled_guard_leak(f, inputs, $witness$options)"},
    [OC_CHECK_PATH_VALUES] = {"check_path_values(f, inputs, $witness)"},
    [OC_CHECK_PATH] = {"check_kernels(f, inputs, $witness)"},
    [OC_CHECK_ACCEPTS] = {"check_accepts(f, inputs, lane, $exception)",
                          "check_accepts(f, inputs, lane, $exception, fails_later=broken)"},
    [OC_CHECK_OVERWRITTEN] = {.compiled =
                                  "check_overwritten(f, inputs, $witness, $slot, $run$options)"},
    [OC_CHECK_LATER_CALL] = {.compiled = "check_later_call(f, inputs, $witness, " READ
                                         "$tensors, $run$options)"},
    [OC_CHECK_DERIVATIVE] = {"check_derivative(f, lane, $entry$most)"},
    [OC_CHECK_NO_DERIVATIVE] = {REJECTS("brief(result)")},
};

/* What goes into a script unquoted must be no more than a name or a list of numbers. */
static bool matches(const char *text, const char *pattern)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Turns "2", "[2,3]" or "f32" into Python. */
static char *spell_answer(const char *answer)
{
    oc_dtype dtype;
    if (matches(answer, "^(\\d+|\\[[-\\d,]*\\])\\z"))
        return g_strdup_printf(*answer == '[' ? "torch.Size(%s)" : "%s", answer);
    if (answer && oc_dtype_from_name(answer, &dtype))
        return g_strconcat("torch.", oc_dtype_describe(dtype)->torch_name, NULL);
    return NULL;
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
static char *spell_invariant(const char *call)
{
    if (!matches(call, "^[a-z_]+\\([0-9x, -]*\\)\\z"))
        return NULL;
    g_auto(GStrv) words = g_strsplit_set(call, "()", -1);
    g_autoptr(GRegex) input = g_regex_new("x(\\d+)", 0, 0, NULL);
    g_autofree char *python = g_regex_replace(input, words[1], -1, 0, "inputs()[\\1]", 0, NULL);
    return g_strdup_printf("invariant_%s(y, result%s%s)", words[0], *python ? ", " : "", python);
}

static char *spell_tensors(const oc_finding *finding)
{
    if (finding->claim.role == OC_ROLE_OUTPUT)
        return g_strdup_printf("output(result, %d)", MAX(finding->output, 0));
    return g_strdup_printf(
        "[%s[%d]]", finding->claim.role == OC_ROLE_GRADIENT ? "gradients(args, result)" : "args",
        finding->claim.index);
}

static char *spell_overrun(const oc_finding *finding)
{
    g_autofree char *expected = oc_python_text(finding->expected),
                    *observed = oc_python_text(finding->observed);
    if (!g_str_equal(finding->device, "cpu"))
        return g_strdup_printf("check_device_overrun(f, lane, %s, %s)", expected, observed);
    /* glibc notices a write only if it changes the byte right after a buffer. */
    bool is_adjacent = !g_strcmp0(finding->claim.expected, finding->claim.place);
    return g_strdup_printf("check_overrun(f, lane, %s, is_in_reach=%s)", expected,
                           is_adjacent ? "True" : "False");
}

static void set_variables(GHashTable *variables, const oc_finding *finding, const oc_run *run)
{
    const oc_claim *claim = &finding->claim;
    double timeout = json_number_value(json_object_get(run->settings, "timeout_s"));
    double patience =
        2 * timeout + (oc_lane_compiles(oc_finding_lane(finding)) ? COMPILATION_S : 0);
    bool has_receiver = claim->subject && oc_python_is_operator(claim->subject);
    char *const pairs[][2] = {
        {"slot", oc_claim_integer(MAX(finding->output, 0))},
        {"run", g_strconcat("run_", oc_finding_lane(finding)->runner, NULL)},
        {"index", oc_claim_integer(claim->index)},
        {"tensors", spell_tensors(finding)},
        {"entry", spell_answer(claim->place)},
        {"most", spell_tolerance(finding)},
        {"invariant", spell_invariant(claim->subject)},
        {"op", oc_python_operator(finding->op)},
        {"receiver", has_receiver ? oc_python_operator(claim->subject) : NULL},
        {"predicted", spell_answer(claim->expected)},
        {"seen", spell_answer(claim->observed)},
        {"observed", oc_python_text(finding->observed)},
        {"exception", oc_python_text(finding->exception)},
        {"structure",
         g_strdup(oc_repro_is_cross_device(finding) ? "len(brief(result))" : "structure(result)")},
        {"mib", oc_claim_integer(json_integer_value(json_object_get(run->settings, "memory_mib")))},
        {"patience", g_strdup_printf("%g", patience)},
        {"overrun", spell_overrun(finding)},
        {"memory", g_strdup_printf(g_str_equal(finding->device, "cpu")
                                       ? "with_cpu_memory"
                                       : "lambda *run: with_device_memory(\"%s\", *run)",
                                   finding->device)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        g_hash_table_insert(variables, pairs[i][0], pairs[i][1]);
}

/* A value goes in as it is: a $ inside it is not looked at. */
static char *expand(const char *call, GHashTable *variables)
{
    g_auto(GStrv) pieces = g_regex_split_simple("\\$(\\w+)", call, 0, 0);
    g_autoptr(GString) out = g_string_new(NULL);
    for (int i = 0; pieces[i]; i++) {
        const char *text = i % 2 ? g_hash_table_lookup(variables, pieces[i]) : pieces[i];
        if (!text)
            return NULL;
        g_string_append(out, text);
    }
    return g_strdup(out->str);
}

char *oc_repro_check(const oc_finding *finding, const oc_run *run, const oc_case *c,
                     const oc_case *witness, const char *options)
{
    const oc_lane *lane = oc_finding_lane(finding);
    oc_check check = finding->claim.check;
    const char *call =
        finding->status == OC_PREDICTED   ? calls[check].predicted
        : lane->output == OC_YIELDS_TRACE ? calls[check].traced
        : oc_lane_compiles(lane) || oc_lane_doubts_eager(lane) || oc_repro_is_cross_device(finding)
            ? calls[check].compiled
            : NULL;
    if (oc_lane_compiles(lane) && !oc_lane_is_torch_compile(lane) && calls[check].by_runner)
        call = calls[check].by_runner;
    call = call ? call : calls[check].plain;
    g_autoptr(GHashTable) variables = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    set_variables(variables, finding, run);
    g_hash_table_insert(variables, "options", g_strdup(options));
    if (witness) {
        g_hash_table_insert(variables, "witness", g_strdup("witness_inputs"));
        g_hash_table_insert(variables, "values", oc_python_symbol_values(witness));
        g_hash_table_insert(variables, "placed",
                            g_strdup(oc_trace_lays_out_freely(lane, c) ? "False" : "True"));
    }
    return call ? expand(call, variables) : NULL;
}

bool oc_repro_is_cross_device(const oc_finding *finding)
{
    oc_kind kind = finding->kind;
    return oc_finding_lane(finding) == OC_LANE_EAGER && !g_str_equal(finding->device, "cpu") &&
           (kind == OC_KIND_VALUE || kind == OC_KIND_SIZE || kind == OC_KIND_BUFFER_SIZE ||
            kind == OC_KIND_DTYPE || kind == OC_KIND_STRUCTURE || kind == OC_KIND_STRIDE ||
            kind == OC_KIND_REJECTS);
}
