/* Evaluates expressions. A function that cannot give a term halts the evaluation and returns NULL.
 */
#pragma once

#include "cases/base/rng.h"
#include "cases/rules/syntax.h"

typedef enum {
    OC_VALID,
    OC_INVALID,        /* metadata breaks the rule */
    OC_INVALID_VALUES, /* only the values in a tensor do */
    OC_UNDECIDED,      /* there is no rule, or it depends on something unknown */
    OC_RULE_FAULT,     /* the rule itself has an error */
} oc_validity;

/* What leans the sizes of a whole case to one edge. */
typedef enum {
    OC_MOOD_PLAIN,
    OC_MOOD_EMPTY,
    OC_MOOD_UNIT,
    OC_MOOD_TINY,
    OC_MOOD_EQUAL,
    OC_MOOD_ROOMY,
    OC_MOOD_SMALL,
    OC_MOOD_COUNT,
} oc_mood;

typedef struct {
    oc_rng *rng;
    oc_mood mood;
    int64_t equal_size;
    int64_t long_size; /* if not 0, the next size drawn with luck, once */
    int next_feature, features_left, layout_feature;
    bool is_written, wants_floats;
} oc_drawing;

typedef struct oc_scope oc_scope;
struct oc_scope {
    const char *name;
    const oc_term *term;
    const oc_scope *outer;
};

typedef struct {
    oc_arena *arena;
    oc_drawing *drawing; /* NULL when a given call is judged */
    const char *device;  /* the type */
    bool read_device, read_values;
    oc_place place;
    int depth, steps;
    int64_t visits; /* to the items of lists and domains */
    oc_validity validity;
    const char *reason; /* "FILE:LINE: ..." once halted */
} oc_evaluation;

struct oc_function {
    const char *name;
    const char *signature;   /* of a built-in: its parameters, as a def would list them */
    oc_term_kind constructs; /* a built-in without `apply` wraps its arguments in this kind */
    const oc_term *(*apply)(oc_evaluation *e, const oc_term *const *arguments);
    bool takes_unknown;
    const oc_node *parameters; /* set by linking */
    const oc_node *body;       /* of a def */
};

/* Ends with a row that has no name. */
extern const oc_function oc_builtins[];

const oc_term *oc_evaluate(oc_evaluation *e, const oc_node *node, const oc_scope *scope);
const oc_term *oc_operate(oc_evaluation *e, oc_sign sign, const oc_term *a, const oc_term *b);
const oc_term *oc_attribute(oc_evaluation *e, const oc_term *owner, const char *name);
bool oc_is_attribute(const char *name);
/* Halts on an unknown term. */
bool oc_is_true(oc_evaluation *e, const oc_term *term);

/* Only the first halt counts. Returns NULL. */
const oc_term *oc_halt(oc_evaluation *e, oc_validity validity, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* A fault for the wrong kind of term, or no verdict where it is unknown. Returns NULL. */
const oc_term *oc_halt_expecting(oc_evaluation *e, const char *what, const oc_term *found);
/* Accounts for a walk over this many terms. False, after a halt, where there have been too many. */
bool oc_visit(oc_evaluation *e, int64_t terms);
/* The term, or NULL after a halt for one that is too deep or too large to walk. */
const oc_term *oc_bounded(oc_evaluation *e, const oc_term *term);
/* NULL, after a halt, for a list that is too long. */
oc_term *oc_new_list(oc_evaluation *e, int64_t count);
