#include "oracles/judges/values/invariants.h"

#include "oracles/judges/values/closeness.h"
#include "oracles/judges/values/matrices.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* One invariant of one output of a run, with its arguments. */
typedef struct {
    const oc_observation *run;
    const oc_output *own, *input;
    int64_t numbers[2];
} operands;

static oc_matrices *read_output(const operands *o, int64_t index, int rank)
{
    bool is_there = index >= 0 && index < o->run->output_count;
    return is_there ? oc_matrices_read(&o->run->outputs[index], rank) : NULL;
}

static oc_elements *out_of_range(const operands *o)
{
    oc_elements *result = oc_elements_unpack(oc_elements_read(o->own));
    for (int64_t i = 0; result && i < result->count; i++) {
        long double index = result->items[i].real;
        result->items[i].real = index < o->numbers[0] || index > o->numbers[1];
    }
    return result;
}

/* An index that is out of range is the business of out_of_range. */
static int64_t clamp_index(long double index, int64_t length)
{
    return index >= 0 ? (int64_t)MIN(index, length - 1) : 0;
}

/* Takes the elements, sees them as [-1, length, inner], and sorts along the middle dim. */
static oc_elements *sort_lines(oc_elements *taken, int64_t length, int64_t inner)
{
    g_autoptr(oc_elements) elements = oc_elements_unpack(taken);
    if (!elements || length < 1 || inner < 1 || elements->count % length ||
        elements->count / length % inner)
        return NULL;
    g_autofree oc_number *line = g_new(oc_number, length);
    for (int64_t n = 0; n < elements->count / length; n++) {
        oc_number *first = &elements->items[n / inner * length * inner + n % inner];
        for (int64_t i = 0; i < length; i++)
            line[i] = first[i * inner];
        oc_elements_sort(&(oc_elements){elements->dtype, length, line});
        for (int64_t i = 0; i < length; i++)
            first[i * inner] = line[i];
    }
    return g_steal_pointer(&elements);
}

/* How many indices there are for each line of the input, seen as [-1, length, inner]; or 0. */
static int64_t count_per_line(const operands *o)
{
    int64_t length = o->numbers[0], inner = o->numbers[1],
            total = oc_layout_numel(&o->input->layout), count = oc_layout_numel(&o->own->layout);
    if (length < 1 || inner < 1 || total == 0 || total % length || total / length % inner)
        return 0;
    return count % (total / length) ? 0 : count / (total / length);
}

static oc_elements *values_at_indices(const operands *o)
{
    g_autoptr(oc_elements) input = oc_elements_read(o->input);
    int64_t length = o->numbers[0], inner = o->numbers[1], count = input ? count_per_line(o) : 0;
    oc_elements *result = count ? oc_elements_unpack(oc_elements_read(o->own)) : NULL;
    if (!result)
        return NULL;
    result->dtype = input->dtype;
    for (int64_t i = 0; i < result->count; i++) {
        int64_t index = clamp_index(result->items[i].real, length);
        result->items[i] =
            oc_elements_at(input, (i / inner / count * length + index) * inner + i % inner);
    }
    return result;
}

static oc_elements *sorted_values_at_indices(const operands *o)
{
    oc_elements *values = values_at_indices(o);
    return values ? sort_lines(values, count_per_line(o), o->numbers[1]) : NULL;
}

static oc_elements *repeated_indices(const operands *o)
{
    int64_t length = o->numbers[0], inner = o->numbers[1];
    oc_elements *result = sort_lines(oc_elements_read(o->own), length, inner);
    for (int64_t i = result ? result->count : 0; i-- > 0;)
        result->items[i].real =
            i / inner % length > 0 && result->items[i].real == result->items[i - inner].real;
    return result;
}

static oc_elements *gram_matrix(const operands *o)
{
    g_autoptr(oc_matrices) own = oc_matrices_read(o->own, 2), adjoint = oc_matrices_adjoint(own);
    return (oc_elements *)(own && own->rows < own->columns ? oc_matrices_multiply(own, adjoint)
                                                           : oc_matrices_multiply(adjoint, own));
}

static oc_elements *column_norms(const operands *o)
{
    g_autoptr(oc_matrices) own = oc_matrices_read(o->own, 2);
    oc_matrices *norms = own ? oc_matrices_new(own, 1, own->columns) : NULL;
    for (int64_t i = 0; norms && i < own->elements.count; i++) {
        oc_number *norm = oc_matrices_at(norms, i / own->columns / own->rows, 0, i % own->columns),
                  number = own->elements.items[i];
        norm->real = hypotl(norm->real, hypotl(number.real, number.imaginary));
    }
    return (oc_elements *)norms;
}

static oc_elements *upper_triangle(const operands *o)
{
    g_autoptr(oc_matrices) own = oc_matrices_read(o->own, 2);
    return (oc_elements *)oc_matrices_band(own, 0, INT64_MAX);
}

static oc_elements *below_diagonal(const operands *o)
{
    g_autoptr(oc_matrices) own = oc_matrices_read(o->own, 2);
    return (oc_elements *)oc_matrices_band(own, INT64_MIN, -1);
}

static oc_elements *product_of_factors(const operands *o)
{
    oc_matrices *product = read_output(o, o->numbers[0], 2);
    for (int64_t i = o->numbers[0]; product && ++i < o->run->output_count;) {
        g_autoptr(oc_matrices) left = product, right = read_output(o, i, 2);
        product = oc_matrices_multiply(left, right);
    }
    return (oc_elements *)product;
}

/* Of LAPACK's packed factors and, in the next output, its row swaps. */
static oc_elements *lu_product(const operands *o)
{
    g_autoptr(oc_matrices) packed = read_output(o, o->numbers[0], 2);
    g_autoptr(oc_matrices) pivots = packed ? read_output(o, o->numbers[0] + 1, 1) : NULL;
    if (!pivots || pivots->batch != packed->batch ||
        pivots->columns != MIN(packed->rows, packed->columns))
        return NULL;
    g_autoptr(oc_matrices) lower = oc_matrices_band(packed, INT64_MIN, -1),
                           upper = oc_matrices_band(packed, 0, INT64_MAX);
    for (int64_t m = 0; m < lower->batch; m++) {
        for (int64_t i = 0; i < pivots->columns; i++)
            oc_matrices_at(lower, m, i, i)->real = 1;
        for (int64_t i = pivots->columns; i-- > 0;) {
            int64_t other = clamp_index(oc_matrices_at(pivots, m, 0, i)->real - 1, lower->rows);
            for (int64_t j = 0; j < lower->columns; j++) {
                oc_number held = *oc_matrices_at(lower, m, i, j);
                *oc_matrices_at(lower, m, i, j) = *oc_matrices_at(lower, m, other, j);
                *oc_matrices_at(lower, m, other, j) = held;
            }
        }
    }
    return (oc_elements *)oc_matrices_multiply(lower, upper);
}

/* Output `left`, times the diagonal matrix of output `middle`, times output `right`. */
static oc_elements *spectral_product(const operands *o, int left, int middle, int right,
                                     bool takes_adjoint)
{
    g_autoptr(oc_matrices) a = read_output(o, left, 2), diagonal = read_output(o, middle, 1),
                           b = read_output(o, right, 2);
    g_autoptr(oc_matrices) scaled = oc_matrices_scale_columns(a, diagonal),
                           adjoint = takes_adjoint ? oc_matrices_adjoint(b) : NULL;
    return (oc_elements *)oc_matrices_multiply(scaled, takes_adjoint ? adjoint : b);
}

static oc_elements *svd_product(const operands *o)
{
    return spectral_product(o, 0, 1, 2, o->numbers[0] != 0);
}

static oc_elements *eigh_product(const operands *o)
{
    return spectral_product(o, 1, 0, 1, true);
}

/* A V - V diag(L), relative to the largest element of A. */
static oc_elements *eig_residual(const operands *o)
{
    g_autoptr(oc_matrices) input = oc_matrices_read(o->input, 2), values = read_output(o, 0, 1),
                           vectors = read_output(o, 1, 2);
    g_autoptr(oc_matrices) result = oc_matrices_multiply(input, vectors),
                           scaled = oc_matrices_scale_columns(vectors, values);
    if (!result || !scaled || result->elements.count != scaled->elements.count)
        return NULL;
    long double scale = MAX(1, oc_elements_scale(&input->elements));
    for (int64_t i = 0; i < result->elements.count; i++) {
        oc_number *a = &result->elements.items[i], b = scaled->elements.items[i];
        *a = (oc_number){(a->real - b.real) / scale, (a->imaginary - b.imaginary) / scale};
    }
    return (oc_elements *)g_steal_pointer(&result);
}

static const struct definition {
    const char *name;
    oc_elements *(*compute)(const operands *);
    const char *parameters; /* 'x' for an input of the case, and 'n' for an integer */
    bool rounds, needs_siblings;
} definitions[] = {
    {"out_of_range", out_of_range, "nn"},
    {"values_at_indices", values_at_indices, "xnn"},
    {"sorted_values_at_indices", sorted_values_at_indices, "xnn"},
    {"repeated_indices", repeated_indices, "nn"},
    {"upper_triangle", upper_triangle, ""},
    {"below_diagonal", below_diagonal, ""},
    {"gram_matrix", gram_matrix, "", .rounds = true},
    {"column_norms", column_norms, "", .rounds = true},
    {"product_of_factors", product_of_factors, "n", .rounds = true, .needs_siblings = true},
    {"lu_product", lu_product, "n", .rounds = true, .needs_siblings = true},
    {"svd_product", svd_product, "n", .rounds = true, .needs_siblings = true},
    {"eigh_product", eigh_product, "", .rounds = true, .needs_siblings = true},
    {"eig_residual", eig_residual, "x", .rounds = true, .needs_siblings = true},
};

static const struct definition *find_definition(const oc_term *invariant)
{
    for (size_t i = 0; invariant->kind == OC_TERM_LIST && i < G_N_ELEMENTS(definitions); i++)
        if ((size_t)invariant->count == 1 + strlen(definitions[i].parameters) &&
            oc_term_is_text(invariant->items[0], definitions[i].name))
            return &definitions[i];
    return NULL;
}

oc_elements *oc_invariant_compute(const oc_term *invariant, const oc_observation *run, int index,
                                  bool has_siblings)
{
    const struct definition *definition = find_definition(invariant);
    if (!definition || (definition->needs_siblings && !has_siblings))
        return NULL;
    operands o = {run, &run->outputs[index]};
    for (int i = 1, count = 0; i < invariant->count; i++) {
        const oc_term *argument = invariant->items[i];
        if (definition->parameters[i - 1] == 'n' && oc_term_is_integer(argument))
            o.numbers[count++] = argument->integer;
        else if (definition->parameters[i - 1] == 'x' && argument->kind == OC_TERM_TENSOR &&
                 argument->integer >= 0 && argument->integer < run->before.count)
            o.input = &run->before.items[argument->integer];
        else
            return NULL;
    }
    return definition->compute(&o);
}

bool oc_invariant_rounds(const oc_term *invariant)
{
    return find_definition(invariant)->rounds;
}

char *oc_invariant_print(const oc_term *invariant)
{
    GString *text = g_string_new(invariant->items[0]->text);
    g_string_append_c(text, '(');
    for (int i = 1; i < invariant->count; i++)
        g_string_append_printf(text, "%s%s%" PRId64, i > 1 ? ", " : "",
                               invariant->items[i]->kind == OC_TERM_TENSOR ? "x" : "",
                               invariant->items[i]->integer);
    return g_string_free(g_string_append_c(text, ')'), false);
}
