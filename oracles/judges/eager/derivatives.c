#include "oracles/judges/eager/derivatives.h"

#include "oracles/judges/skip_reason.h"
#include "oracles/judges/values/closeness.h"
#include "oracles/lanes/respelling.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The rows of the probe's table. The quotients are one-sided, over a short and a long step. */
enum {
    DERIVED,
    SHORT_RIGHT,
    SHORT_LEFT,
    LONG_RIGHT,
    LONG_LEFT,
    ADDED_UP,  /* from the parts of the direction, each taken alone */
    MAGNITUDE, /* of what was subtracted */
    STAIRS,    /* not 0 where the function is flat here, and flat on another level far away */
    ROWS
};

/* One direction is enough to agree. A difference is looked at again, element by element. */
enum { FINE_GROUPS = 48, MOST_ELEMENTS = 4096 };

static const long double SHORT_STEP = 0x1p-20, STEP_RATIO = 64;
static const long double RELATIVE = 1e-4, ABSOLUTE = 1e-6, CLEAR_MARGIN = 10;

static const char ILL_CONDITIONED[] = "finite differences are not accurate there";

typedef struct {
    const char *obstacle; /* why some column proves nothing */
    bool is_rough;        /* the function is not smooth, so no column does */
    int64_t worst;        /* the column that differs most, or -1 */
    long double excess, derived, numeric;
} reading;

static void read_column(reading *r, const long double at[ROWS], int64_t column, bool is_finite)
{
    long double near = (at[SHORT_RIGHT] + at[SHORT_LEFT]) / 2;
    long double far = (at[LONG_RIGHT] + at[LONG_LEFT]) / 2;
    long double noise = 16 * DBL_EPSILON * fabsl(at[MAGNITUDE]) / SHORT_STEP;
    long double slack = RELATIVE * fabsl(far) + ABSOLUTE + noise;
    /* Curvature parts the two sides less as the step shrinks, and a kink does not. */
    long double curved = 4 * fabsl(at[LONG_RIGHT] - at[LONG_LEFT]) / STEP_RATIO;
    bool has_kink = !isfinite(near + far) ||
                    fabsl(at[SHORT_RIGHT] - at[SHORT_LEFT]) > slack + curved ||
                    !(fabsl(at[ADDED_UP] - near) <= slack * CLEAR_MARGIN / 2) || at[STAIRS] != 0;
    if (has_kink || fabsl(near - far) > slack) {
        r->obstacle = has_kink ? OC_KINK : ILL_CONDITIONED;
        r->is_rough = true;
    } else if (!isfinite(at[DERIVED]) && !is_finite) {
        r->obstacle = "an input or an output is not finite";
    } else if (noise * CLEAR_MARGIN > MAX(fabsl(far), 1) / 100) {
        r->obstacle = ILL_CONDITIONED;
    } else {
        long double excess = isfinite(at[DERIVED]) ? fabsl(at[DERIVED] - far) / slack : INFINITY;
        if (excess > MAX(r->excess, CLEAR_MARGIN))
            *r = (reading){r->obstacle, r->is_rough, column, excess, at[DERIVED], far};
    }
}

static reading read_table(const oc_observation *table)
{
    reading r = {.worst = -1};
    g_autoptr(oc_elements) cells = oc_elements_read(&table->outputs[0]);
    if (!cells)
        return (reading){"the values cannot be read", true, -1};
    int64_t columns = cells->count / ROWS;
    for (int64_t column = 0; column < columns; column++) {
        long double at[ROWS];
        for (int row = 0; row < ROWS; row++)
            at[row] = oc_elements_at(cells, row * columns + column).real;
        read_column(&r, at, column, json_is_true(oc_observation_fact(table, "finite")));
    }
    if (json_is_true(oc_observation_fact(table, "ignores_triangle")))
        return (reading){"the operator assumes a triangle of a matrix", true, -1};
    return r;
}

static oc_finding *judge_failure(const oc_request *request, const oc_observation *failed,
                                 oc_opinion *opinion)
{
    if (oc_observation_is_death(failed)) {
        oc_add_death(opinion->findings, failed);
        return opinion->findings->pdata[opinion->findings->len - 1];
    }
    const char *reason = failed->outcome == OC_RAISED ? oc_skip_reason(request->target.lane, failed)
                                                      : "eager did not finish";
    if (reason) {
        oc_opinion_skip(opinion, reason, failed);
        return NULL;
    }
    oc_finding *finding = oc_findings_add(
        opinion->findings, OC_NO_OUTPUT,
        (oc_claim){OC_CHECK_NO_DERIVATIVE, .observed = oc_observation_print(failed)});
    finding->exception = g_strdup(failed->exception);
    finding->source = g_strdup(failed->source);
    return finding;
}

static char *print_slope(long double slope)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(isnan(slope) ? "nan"
                                 : g_ascii_formatd(text, sizeof text, "%.6g", (double)slope));
}

static oc_finding *add_difference(const reading *r, GPtrArray *findings)
{
    oc_claim claim = {OC_CHECK_DERIVATIVE, print_slope(r->numeric), print_slope(r->derived),
                      oc_claim_integer(r->worst)};
    oc_finding *finding = oc_findings_add(findings, OC_NO_OUTPUT, claim);
    finding->detail = g_strdup("Two step sizes agree, and so do the steps to either side.");
    return finding;
}

/* True where the derivative is right, and the function is smooth. */
static bool judge_mode(oc_trial *trial, const oc_request *claim, const char *function,
                       const char *outputs, oc_opinion *opinion)
{
    oc_request request = *claim;
    oc_finding *finding = NULL;
    for (int groups = 1; !finding; groups = FINE_GROUPS) {
        request.respelling = oc_respelling_new("'%s', [%s], %d", function, outputs, groups);
        const oc_observation *table = oc_trial_observe(trial, &request);
        if (table->outcome != OC_RETURNED) {
            if (!(finding = judge_failure(&request, table, opinion)))
                return false;
            break;
        }
        reading r = read_table(table);
        opinion->was_partly_judged |= !r.is_rough;
        if (r.obstacle && !opinion->skip_reason) {
            opinion->skip_reason = r.obstacle;
            opinion->example = oc_respelling_in_words(request.respelling);
        }
        if (r.is_rough || r.worst < 0)
            return !r.obstacle;
        finding = groups > 1 ? add_difference(&r, opinion->findings) : NULL;
    }
    finding->claim.respelling = g_strdup(request.respelling);
    oc_finding_reword(finding);
    return false;
}

/* The positions of the tensors whose derivatives the rule promises, such as "0, 2". */
static char *list_outputs(const oc_ruling *ruling, const oc_observation *real)
{
    GString *list = g_string_new(NULL);
    int64_t elements = 0;
    for (int i = 0, position = 0; i < real->output_count; position += !!real->outputs[i++].dtype) {
        const oc_output *output = &real->outputs[i];
        oc_dtype dtype;
        if (!output->dtype || !output->layout.stride ||
            !oc_dtype_from_name(output->dtype, &dtype) ||
            oc_dtype_describe(dtype)->class < OC_CLASS_FLOAT ||
            !oc_ruling_promises_derivative(ruling, output->slot) ||
            (elements += oc_layout_numel(&output->layout)) > MOST_ELEMENTS)
            continue;
        g_string_append_printf(list, "%s%d", list->len ? ", " : "", position);
    }
    return g_string_free(list, false);
}

static bool names_narrow_dtype(const oc_case *c)
{
    g_autoptr(GPtrArray) constants = oc_case_collect(c, OC_VALUE_CONSTANT);
    for (guint i = 0; i < constants->len; i++) {
        oc_dtype dtype;
        if (oc_dtype_from_torch_name(((const oc_value *)constants->pdata[i])->text, &dtype) &&
            oc_dtype_epsilon(dtype) > DBL_EPSILON)
            return true;
    }
    return false;
}

static bool is_backward(const oc_op *op)
{
    bool takes_gradient = g_str_has_prefix(op->name, "aten.");
    for (int p = 0; p < op->parameter_count; p++)
        takes_gradient |= strstr(op->parameters[p].name, "grad") != NULL;
    return takes_gradient && strstr(op->name, "_backward");
}

static const char *find_obstacle(oc_trial *trial, const oc_request *claim,
                                 const oc_observation *real)
{
    const oc_ruling *ruling = oc_trial_ruling(trial, claim);
    g_autoptr(GPtrArray) tensors = oc_case_collect(claim->c, OC_VALUE_TENSOR);
    bool has_leaves = false;
    if (real->outcome != OC_RETURNED)
        return "eager refuses the case";
    if (oc_ruling_refuses(ruling))
        return "no values are promised for an invalid case";
    if (oc_observation_fact(real, "drew"))
        return "the values are random";
    if (ruling->has_loose_step)
        return "the values are not unique";
    if (names_narrow_dtype(claim->c))
        return "the case has no derivative in float64";
    const oc_op *op = oc_trial_last_op(trial, claim);
    /* Its formula counts on arguments that the forward pass saved, which a step would leave behind.
     */
    if (op && is_backward(op))
        return "a backward operator is judged as a second derivative";
    for (guint i = 0; i < tensors->len; i++) {
        const oc_tensor *input = ((const oc_value *)tensors->pdata[i])->tensor;
        if (op && oc_op_find_parameter(op, "size") >= 0 &&
            oc_op_find_parameter(op, "stride") >= 0 &&
            (!oc_layout_is_contiguous(&input->layout) || input->layout.offset))
            return "the operator addresses a storage that is not dense";
        if (input->base || oc_layout_numel(&input->layout) > MOST_ELEMENTS)
            return "the inputs alias, or are too large for finite differences";
        has_leaves |= input->grad;
    }
    return has_leaves ? NULL : "no input is marked grad";
}

bool oc_case_has_kink(oc_trial *trial, const oc_request *claim)
{
    oc_request request = oc_eager_request(claim);
    const oc_observation *real = oc_trial_observe(trial, &request);
    if (find_obstacle(trial, claim, real))
        return false;
    g_autofree char *outputs = list_outputs(oc_trial_ruling(trial, claim), real);
    request.target.lane = oc_lane_yielding(OC_YIELDS_DERIVATIVES);
    request.respelling = oc_respelling_new("'by_backward', [%s], %d", outputs, FINE_GROUPS);
    const oc_observation *table = oc_trial_observe(trial, &request);
    return table->outcome == OC_RETURNED &&
           (read_table(table).is_rough || !json_is_true(oc_observation_fact(table, "finite")));
}

void oc_judge_derivatives(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_trial_observe(trial, &eager);
    const char *obstacle = find_obstacle(trial, claim, real);
    g_autofree char *outputs = obstacle ? NULL : list_outputs(oc_trial_ruling(trial, claim), real);
    if (obstacle || !*outputs) {
        oc_opinion_skip(opinion, obstacle ? obstacle : "no output promises a derivative", real);
        return;
    }
    bool has_reverse = judge_mode(trial, claim, "by_backward", outputs, opinion);
    /* What stands in the way of one mode does so for the other too, unless PyTorch lacks it. */
    if (opinion->skip_reason && !g_str_equal(opinion->skip_reason, OC_NO_DERIVATIVE) &&
        !opinion->was_partly_judged)
        return;
    bool has_forward = judge_mode(trial, claim, "by_forward_mode", outputs, opinion);
    if (has_reverse && judge_mode(trial, claim, "by_reverse_over_reverse", outputs, opinion) &&
        has_forward)
        judge_mode(trial, claim, "by_forward_over_reverse", outputs, opinion);
    if (has_forward)
        judge_mode(trial, claim, "by_forward_over_forward", outputs, opinion);
    if (has_reverse && g_strcmp0(opinion->skip_reason, OC_NO_DERIVATIVE) == 0)
        opinion->skip_reason = "the operator has no forward mode or no second derivative";
}
