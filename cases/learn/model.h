/* What is known of an operator's valid inputs: one call that its kernel takes, and the knobs that
 * can be turned on it. sizes.c, values.c and arguments.c ask the kernel to find them. */
#pragma once

#include "cases/learn/kernel.h"
#include "cases/model/catalog.h"

enum { OC_MOST_PLACES = 16, OC_MOST_SETTINGS = 24, OC_MOST_KNOBS = 64, OC_WHOLE = -1 };

typedef struct oc_knob oc_knob;

typedef enum {
    OC_HOLDS_ANYTHING,
    OC_HOLDS_RANGE,   /* from `least` to `most` */
    OC_HOLDS_INDICES, /* below the size `bound` */
    OC_HOLDS_ROWS,    /* those of the example, such as boxes */
    OC_HOLDS_EXAMPLE, /* its very values */
} oc_holding;

/* An argument, or an item of a list. */
typedef struct {
    int parameter, item; /* the item is OC_WHOLE outside a list */
    const oc_value *value;
    /* Of a tensor. */
    bool must_be_contiguous;
    oc_holding holds;
    double least, most;
    const oc_knob *bound;
} oc_leaf;

typedef struct {
    int leaf, dim; /* OC_WHOLE for all of the leaf */
} oc_place_in_call;

typedef enum {
    OC_KNOB_SIZE,    /* dims and integers that change together */
    OC_KNOB_BATCH,   /* how many dims stand in the place of the first */
    OC_KNOB_DTYPE,   /* of tensors that change together; a setting is an oc_dtype */
    OC_KNOB_LITERAL, /* another value for one leaf */
} oc_knob_kind;

struct oc_knob {
    oc_knob_kind kind;
    int place_count, setting_count;
    oc_place_in_call places[OC_MOST_PLACES];
    const oc_value *settings[OC_MOST_SETTINGS]; /* that the kernel took, the example's first */
    int64_t floor; /* of a size: the example's values may be indices up to there */
    int64_t step;  /* if not 0, it took each multiple that was tried, from the least setting on */
};

typedef struct {
    oc_arena *arena;
    const oc_op *op;
    oc_kernel *kernel;
    oc_value **bound;     /* the example, with its defaults written out */
    GPtrArray *others;    /* the same of the other examples */
    GArray *index_limits; /* int64_t: one more than the greatest of what may be indices */
    bool is_guessed;
    int leaf_count, knob_count;
    oc_leaf *leaves;
    oc_knob knobs[OC_MOST_KNOBS];
} oc_model;

typedef struct {
    const oc_knob *knob;
    const oc_value *setting;
} oc_turn;

/* `example` is a call of literals and tensors that fits the operator. */
oc_model *oc_model_new(const oc_op *op, const oc_value *example, oc_kernel *kernel);
void oc_model_free(oc_model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_model, oc_model_free)

void oc_model_add_other(oc_model *model, const oc_value *example);
/* What stands at the leaf in `bound`, or NULL. */
oc_value *oc_leaf_in(const oc_leaf *leaf, oc_value *const *bound);
/* Keeps a copy of a knob that has more than one setting, while there is room. */
const oc_knob *oc_model_add_knob(oc_model *model, const oc_knob *knob);
/* The knob of this kind that governs the place, or NULL. */
const oc_knob *oc_model_find_knob(const oc_model *model, oc_knob_kind kind, int leaf, int dim);

/* The arguments after these turns, in `arena`. Tensors are contiguous, and repeat their values. */
oc_value **oc_model_turn(const oc_model *model, oc_arena *arena, const oc_turn *turns, int count);
oc_case *oc_model_case(const oc_model *model, oc_value *const *bound);
oc_answer oc_model_ask(const oc_model *model, oc_value *const *bound);
oc_answer oc_model_try(const oc_model *model, const oc_turn *turns, int count);
/* Adds the setting unless the kernel refuses it. `may_die` lets a death pass, as a defect. */
bool oc_knob_offer(const oc_model *model, oc_knob *knob, const oc_value *setting, bool may_die);

typedef struct {
    double least, most;
    bool is_whole;
} oc_extent;

/* Of each `step`th finite element from `first` on. */
oc_extent oc_tensor_measure(const oc_tensor *tensor, int64_t first, int64_t step);

/* In this order. */
void oc_learn_ties(oc_model *model);
void oc_learn_values(oc_model *model);
void oc_learn_sizes(oc_model *model);
void oc_learn_arguments(oc_model *model);
