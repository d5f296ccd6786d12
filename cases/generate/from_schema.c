#include "cases/generate/from_schema.h"

#include "cases/generate/strides.h"
#include "cases/model/call.h"

#include <string.h>

enum { FEATURE_DTYPE, FEATURE_SHAPE, FEATURE_FIRST_PARAMETER, MOST_DIMS = 5 };

/* Arguments are guessed around one shape and one dtype, which makes most of them fit. */
typedef struct {
    oc_arena *arena;
    oc_rng *rng;
    oc_dtype dtype;
    int rank;
    int64_t size[MOST_DIMS];
    int tensor_count;
    int feature;
} guess;

static bool mentions(const oc_parameter *parameter, const char *words)
{
    for (const char *word = words; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (memmem(parameter->name, strlen(parameter->name), word, length))
            return true;
        word += length;
    }
    return false;
}

static oc_dtype any_dtype(guess *g)
{
    return (oc_dtype)oc_rng_below(g->rng, OC_COMMON_DTYPE_COUNT);
}

static void choose_theme(guess *g, const oc_op *op)
{
    static const oc_dtype usual[] = {OC_F32, OC_F32, OC_F32, OC_F64, OC_BF16, OC_I64};
    size_t level = (size_t)oc_rng_feature(g->rng, FEATURE_DTYPE, OC_FEATURE_LEVELS);
    g->dtype = level < G_N_ELEMENTS(usual) ? usual[level] : any_dtype(g);

    enum { PLAIN, EMPTY, SCALAR, UNIT_DIM, SQUARE, IMAGE, MATRIX };
    int shape = oc_rng_feature(g->rng, FEATURE_SHAPE, OC_FEATURE_LEVELS);
    g->rank = (int)oc_rng_between(g->rng, 1, 4);
    for (int spatial = 1; spatial <= 3; spatial++)
        if (strstr(op->name, (char[]){(char)('0' + spatial), 'd', '\0'}))
            g->rank = spatial + 1 + oc_rng_percent(g->rng, 70);
    if (shape == SCALAR)
        g->rank = 0;
    else if (shape == IMAGE)
        g->rank = 4;
    else if (shape == MATRIX)
        g->rank = 2;
    for (int d = 0; d < g->rank; d++)
        g->size[d] = shape == SQUARE && d > 0 ? g->size[0] : oc_rng_between(g->rng, 2, 5);
    if (shape == EMPTY || shape == UNIT_DIM)
        g->size[oc_rng_below(g->rng, g->rank)] = shape == UNIT_DIM;
}

static int64_t theme_size(guess *g)
{
    return g->rank ? g->size[oc_rng_below(g->rng, g->rank)] : 1;
}

static int related_shape(guess *g, const oc_parameter *parameter, int64_t *size)
{
    int rank = g->rank;
    memcpy(size, g->size, sizeof g->size);
    if (oc_parameter_is_out(parameter) && oc_rng_percent(g->rng, 75)) {
        size[0] = 0;
        return 1;
    }
    if (g->tensor_count == 0 || rank == 0 || oc_rng_percent(g->rng, 50))
        return rank;
    if (mentions(parameter, "bias weight running index") || oc_rng_percent(g->rng, 25)) {
        size[0] = rank > 1 && oc_rng_percent(g->rng, 60) ? g->size[1] : theme_size(g);
        return 1;
    }
    if (rank > 1 && oc_rng_percent(g->rng, 30)) {
        size[rank - 2] = g->size[rank - 1];
        size[rank - 1] = g->size[rank - 2];
        return rank;
    }
    int kept = oc_rng_below(g->rng, rank + 1);
    for (int d = 0; d < kept; d++)
        size[d] = oc_rng_percent(g->rng, 30) ? 1 : g->size[rank - kept + d];
    return kept;
}

static oc_value *guess_tensor(guess *g, const oc_parameter *parameter)
{
    bool is_index = mentions(parameter, "index indices offsets pivots lengths");
    oc_dtype dtype = g->dtype;
    if (mentions(parameter, "mask condition"))
        dtype = OC_BOOL;
    else if (is_index)
        dtype = parameter->has_optional_items && oc_rng_percent(g->rng, 30) ? OC_BOOL : OC_I64;
    else if (g->tensor_count > 0 && oc_rng_percent(g->rng, 12))
        dtype = any_dtype(g);

    int64_t size[MOST_DIMS];
    int rank = related_shape(g, parameter, size);
    oc_value *value = oc_value_tensor(g->arena, dtype, rank, size);
    if (is_index && dtype != OC_BOOL)
        value->tensor->fill = oc_value_int(g->arena, mentions(parameter, "pivots lengths"));
    if (!oc_parameter_is_out(parameter) || !oc_layout_is_empty(&value->tensor->layout))
        oc_strides_apply(g->rng, &value->tensor->layout,
                         oc_strides_choose(g->rng, g->feature, parameter->is_written));
    value->tensor->stays_on_cpu = mentions(parameter, "batch_sizes");
    g->tensor_count++;
    return value;
}

static int64_t guess_int(guess *g, const oc_parameter *parameter)
{
    static const int64_t small[] = {0, 0, 1, 1, 1, 2, 2, 3, -1};
    if (mentions(parameter, "dim axis"))
        return oc_rng_between(g->rng, -MAX(g->rank, 1), MAX(g->rank, 1) - 1);
    if (mentions(parameter, "stride dilation groups kernel step"))
        return 1 + oc_rng_percent(g->rng, 30);
    if (mentions(parameter, "pad"))
        return oc_rng_percent(g->rng, 40);
    if (mentions(parameter, "size shape"))
        return theme_size(g);
    return oc_rng_pick(g->rng, small);
}

static oc_value *guess_item(guess *g, const oc_parameter *parameter)
{
    static const double reals[] = {0, 0.1, 0.5, 1, 2, -1.5};
    static const char *const words[] = {"none", "sum", "mean", "prod", "floor", "constant", "L"};
    static const char *const formats[] = {"contiguous_format", "preserve_format", "channels_last"};
    oc_arena *arena = g->arena;
    switch (parameter->type) {
    case OC_TYPE_TENSOR:
        return guess_tensor(g, parameter);
    case OC_TYPE_INT:
        return oc_value_int(arena, guess_int(g, parameter));
    case OC_TYPE_BOOL:
        return oc_value_bool(arena, !mentions(parameter, "pin") && oc_rng_percent(g->rng, 50));
    case OC_TYPE_SCALAR:
    case OC_TYPE_FLOAT:
        if (parameter->type == OC_TYPE_SCALAR && oc_rng_percent(g->rng, 60))
            return oc_value_int(arena, oc_rng_between(g->rng, -1, 3));
        return oc_value_float(arena, oc_rng_pick(g->rng, reals));
    case OC_TYPE_STRING:
        return oc_value_text(arena, OC_VALUE_STRING, oc_rng_pick(g->rng, words));
    case OC_TYPE_DTYPE:
        return oc_value_text(arena, OC_VALUE_CONSTANT, oc_dtype_describe(any_dtype(g))->torch_name);
    case OC_TYPE_LAYOUT:
        return oc_value_text(arena, OC_VALUE_CONSTANT, "strided");
    case OC_TYPE_DEVICE:
        return oc_value_text(arena, OC_VALUE_STRING, "cpu");
    case OC_TYPE_MEMORY_FORMAT:
        return oc_value_text(arena, OC_VALUE_CONSTANT, oc_rng_pick(g->rng, formats));
    case OC_TYPE_OTHER:
        break;
    }
    return NULL;
}

static oc_value *guess_dims(guess *g)
{
    int dims[MOST_DIMS] = {0, 1, 2, 3, 4};
    int rank = MAX(g->rank, 1);
    oc_rng_shuffle(g->rng, dims, rank);
    oc_value *list = oc_value_list(g->arena, oc_rng_below(g->rng, rank + 1));
    for (int i = 0; i < list->count; i++)
        list->items[i] = oc_value_int(g->arena, dims[i] - (oc_rng_percent(g->rng, 40) ? rank : 0));
    return list;
}

static oc_value *guess_list(guess *g, const oc_parameter *parameter)
{
    bool has_ints = parameter->type == OC_TYPE_INT;
    if (has_ints && mentions(parameter, "dim"))
        return guess_dims(g);
    bool is_shape = has_ints && !parameter->length && mentions(parameter, "size shape") &&
                    oc_rng_percent(g->rng, 60);
    int count = parameter->length ? parameter->length : 1 + oc_rng_percent(g->rng, 70);
    oc_value *list = oc_value_list(g->arena, is_shape ? g->rank : count);
    for (int i = 0; i < list->count; i++) {
        if (is_shape)
            list->items[i] = oc_value_int(g->arena, g->size[i]);
        else if (parameter->has_optional_items && oc_rng_percent(g->rng, 25))
            list->items[i] = oc_value_new(g->arena, OC_VALUE_NONE);
        else
            list->items[i] = guess_item(g, parameter);
    }
    return list;
}

static bool keeps_default(guess *g, const oc_parameter *parameter)
{
    /* Another layout or device is another test than the one that the run asked for. */
    bool is_placement = parameter->type == OC_TYPE_LAYOUT || parameter->type == OC_TYPE_DEVICE;
    bool is_unguessable = parameter->type == OC_TYPE_OTHER || parameter->type == OC_TYPE_STRING;
    return is_placement || is_unguessable || oc_rng_percent(g->rng, 50);
}

oc_case *oc_generate_from_schema(const oc_op *op, oc_rng *rng)
{
    g_autoptr(oc_case) c = oc_case_new();
    guess g = {.arena = c->arena, .rng = rng};
    choose_theme(&g, op);
    oc_value **bound = oc_arena_array(c->arena, oc_value *, op->parameter_count);
    for (int p = 0; p < op->parameter_count; p++) {
        const oc_parameter *parameter = &op->parameters[p];
        g.feature = FEATURE_FIRST_PARAMETER + p;
        if (parameter->default_value && keeps_default(&g, parameter))
            continue;
        if (parameter->is_optional && (parameter->type == OC_TYPE_OTHER || oc_rng_percent(rng, 30)))
            bound[p] = oc_value_new(c->arena, OC_VALUE_NONE);
        else if (parameter->type == OC_TYPE_OTHER)
            return NULL;
        else
            bound[p] = parameter->is_list ? guess_list(&g, parameter) : guess_item(&g, parameter);
    }
    oc_case_append(c, NULL, oc_call_build(c->arena, op, bound));
    return g_steal_pointer(&c);
}
