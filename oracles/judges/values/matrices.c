#include "oracles/judges/values/matrices.h"

enum { MOST_MULTIPLICATIONS = 1 << 27 };

void oc_matrices_free(oc_matrices *matrices)
{
    oc_elements_free((oc_elements *)matrices);
}

oc_matrices *oc_matrices_new(const oc_matrices *model, int64_t rows, int64_t columns)
{
    int64_t count = model->batch * rows * columns;
    oc_matrices *matrices = g_new(oc_matrices, 1);
    *matrices = (oc_matrices){
        {model->elements.dtype, count, g_new0(oc_number, count)}, model->batch, rows, columns};
    return matrices;
}

oc_matrices *oc_matrices_read(const oc_output *tensor, int rank)
{
    g_autoptr(oc_elements) elements =
        tensor && tensor->layout.rank >= rank ? oc_elements_read(tensor) : NULL;
    if (!elements || elements->count == 0)
        return NULL;
    const int64_t *end = tensor->layout.size + tensor->layout.rank;
    int64_t rows = rank == 2 ? end[-2] : 1;
    oc_matrices *matrices = g_new(oc_matrices, 1);
    *matrices = (oc_matrices){*oc_elements_unpack(elements), elements->count / rows / end[-1], rows,
                              end[-1]};
    elements->items = NULL;
    return matrices;
}

oc_number *oc_matrices_at(const oc_matrices *matrices, int64_t matrix, int64_t row, int64_t column)
{
    return &matrices->elements.items[(matrix * matrices->rows + row) * matrices->columns + column];
}

static void add_product(oc_number *sum, const oc_number *a, const oc_number *b)
{
    sum->real += a->real * b->real - a->imaginary * b->imaginary;
    sum->imaginary += a->real * b->imaginary + a->imaginary * b->real;
}

oc_matrices *oc_matrices_adjoint(const oc_matrices *matrices)
{
    oc_matrices *result =
        matrices ? oc_matrices_new(matrices, matrices->columns, matrices->rows) : NULL;
    for (int64_t m = 0; result && m < result->batch; m++)
        for (int64_t i = 0; i < result->rows; i++)
            for (int64_t j = 0; j < result->columns; j++) {
                const oc_number *number = oc_matrices_at(matrices, m, j, i);
                *oc_matrices_at(result, m, i, j) = (oc_number){number->real, -number->imaginary};
            }
    return result;
}

oc_matrices *oc_matrices_multiply(const oc_matrices *a, const oc_matrices *b)
{
    if (!a || !b || a->batch != b->batch)
        return NULL;
    int64_t inner = MIN(a->columns, b->rows), count = a->batch * a->rows * b->columns;
    if (count > OC_MOST_READ_ELEMENTS || count * inner > MOST_MULTIPLICATIONS)
        return NULL;
    oc_matrices *result = oc_matrices_new(b, a->rows, b->columns);
    for (int64_t m = 0; m < a->batch; m++)
        for (int64_t i = 0; i < a->rows; i++)
            for (int64_t k = 0; k < inner; k++)
                for (int64_t j = 0; j < b->columns; j++)
                    add_product(oc_matrices_at(result, m, i, j), oc_matrices_at(a, m, i, k),
                                oc_matrices_at(b, m, k, j));
    return result;
}

oc_matrices *oc_matrices_scale_columns(const oc_matrices *matrices, const oc_matrices *factors)
{
    if (!matrices || !factors || matrices->batch != factors->batch ||
        matrices->columns < factors->columns)
        return NULL;
    oc_matrices *result = oc_matrices_new(matrices, matrices->rows, factors->columns);
    for (int64_t m = 0; m < result->batch; m++)
        for (int64_t i = 0; i < result->rows; i++)
            for (int64_t j = 0; j < result->columns; j++)
                add_product(oc_matrices_at(result, m, i, j), oc_matrices_at(matrices, m, i, j),
                            oc_matrices_at(factors, m, 0, j));
    return result;
}

oc_matrices *oc_matrices_band(const oc_matrices *matrices, int64_t lowest, int64_t highest)
{
    oc_matrices *result =
        matrices ? oc_matrices_new(matrices, matrices->rows, matrices->columns) : NULL;
    for (int64_t m = 0; result && m < result->batch; m++)
        for (int64_t i = 0; i < result->rows; i++)
            for (int64_t j = 0; j < result->columns; j++)
                if (j - i >= lowest && j - i <= highest)
                    *oc_matrices_at(result, m, i, j) = *oc_matrices_at(matrices, m, i, j);
    return result;
}
