/* A program in the making: its statements, and the pool of live values that later calls may use.
 * The rules predict each value, so a call is added only if it is valid. */
#pragma once

#include "cases/generate/generator.h"

typedef struct {
    bool is_exact; /* every way to compute it gives the same bits */
    int root;      /* the place in the pool of the value that owns it */
} oc_storage;

typedef struct oc_live oc_live;
struct oc_live {
    oc_value *spelling;
    oc_tensor *tensor; /* with contiguous strides where eager's are unknown */
    bool knows_strides, may_overlap;
    bool is_final; /* only to be returned: its values are not unique, or its size is unknown */
    bool is_read;  /* since its storage was last written */
    oc_storage *storage;
    const oc_value *call; /* that made it; NULL for an input */
};

typedef struct {
    const oc_generator *generator;
    oc_case *c;
    oc_rng *rng;
    oc_dtype dtype;
    bool lists_values; /* inputs get distinct small integers */
    GPtrArray *pool;   /* of oc_live, in the case's arena */
    bool keeps_dtypes; /* of the operands that a call was drawn with */
    bool wants_floats; /* calls work on those, so that gradients reach them */
    bool feeds_back;   /* what is written always comes from the storage that it goes into */
    int identities;    /* the percentage of calls that are made to look like one */
    int calls, depth;
} oc_builder;

/* What a step that fails goes back to. */
typedef struct {
    int statements, calls;
    guint values;
} oc_builder_mark;

oc_builder_mark oc_builder_save(const oc_builder *b);
void oc_builder_restore(oc_builder *b, oc_builder_mark mark);

/* Names a tensor, and makes it an input. */
oc_live *oc_builder_add_input(oc_builder *b, oc_value *value);

/* Adds an input that is a slice of the input `base`, made before the graph. */
void oc_builder_add_alias(oc_builder *b, const oc_live *base);

/* Adds a call whose arguments are literals, tensors and the spellings of live values. Returns its
 * first result, or what it wrote into. NULL where the call is invalid, its result is of no use, or
 * rounding or an overlap would leave that undefined. */
oc_live *oc_builder_add_call(oc_builder *b, const oc_op_rule *fitted, oc_value *const *bound);

/* The same for an operator by its name, whose arguments end with NULL. */
oc_live *oc_builder_add_named(oc_builder *b, const char *op, oc_value *const *arguments);

/* Adds a call unchecked. Its result can only be returned. */
oc_live *oc_builder_add_opaque(oc_builder *b, const oc_op *op, oc_value *const *bound);

/* NULL for anything but the spelling of a live value. */
oc_live *oc_builder_find(const oc_builder *b, const oc_value *spelling);

/* The value as the rules see an argument. */
const oc_term *oc_builder_term(const oc_builder *b, const oc_live *value);

oc_live *oc_builder_root(const oc_builder *b, const oc_live *value);

/* In operands.c: a value of this dtype and size, from the pool or made for the purpose. It is often
 * akin to `relative`, which may be NULL. If that is written, it shares no storage with it. */
oc_live *oc_builder_supply(oc_builder *b, const oc_tensor *wanted, oc_live *relative,
                           bool is_relative_written);

/* A slice that leaves out an element or two, as x[1:] does; or NULL. */
oc_live *oc_builder_trim(oc_builder *b, oc_live *whole);

/* In calls.c: draws the other arguments of a call on `first`, and adds it. */
oc_live *oc_builder_draw_call(oc_builder *b, const oc_op_rule *fitted, oc_live *first);
/* The same for any operator of a part. With `keeps_type`, the result has the size and dtype of
 * `first`. */
oc_live *oc_builder_draw_part(oc_builder *b, oc_part part, oc_live *first, bool keeps_type);
/* Takes the tensors of a call that have default values from oc_builder_supply. `first` is its first
 * operand if that is live already. Returns that operand, or NULL. */
oc_live *oc_builder_connect(oc_builder *b, const oc_op *op, oc_value **bound, oc_live *first);

/* In returns.c: returns what nothing reads, and some inputs and views besides. Drops unused inputs.
 * False for a program without a result. */
bool oc_builder_finish(oc_builder *b);

bool oc_tensors_are_alike(const oc_tensor *a, const oc_tensor *b);
