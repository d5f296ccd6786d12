/* The values of the rule language. Terms never change once made, and live in an arena.
 *
 * Any term is also a domain, the set of arguments that it allows: a plain value allows itself, and
 * a list allows the lists whose items its own items allow. */
#pragma once

#include "cases/model/case.h"

typedef enum {
    OC_TERM_NONE,
    OC_TERM_BOOL,     /* integer */
    OC_TERM_INT,      /* integer */
    OC_TERM_REAL,     /* real */
    OC_TERM_COMPLEX,  /* real, imaginary */
    OC_TERM_TEXT,     /* text */
    OC_TERM_CONSTANT, /* text: a memory format, a layout or a dtype that the notation lacks */
    OC_TERM_DTYPE,    /* integer */
    OC_TERM_LIST,     /* items */
    OC_TERM_TENSOR,   /* tensor; integer: its position in the case, or an oc_tensor_origin */
    OC_TERM_UNKNOWN,  /* what the rule cannot tell; as a domain, anything */

    /* These hold the arguments of the function that made them as their items. */
    OC_TERM_OUTPUT,
    OC_TERM_UNION,
    OC_TERM_RANGE,
    OC_TERM_AT_LEAST,
    OC_TERM_RANKS,
    OC_TERM_REALS,
    OC_TERM_COMPLEXES,
    OC_TERM_USUALLY,
    OC_TERM_WRAPPED,
    OC_TERM_LIST_OF,
    OC_TERM_DIMS,
    OC_TERM_JOINED,
    OC_TERM_BROADCASTS_TO,
    OC_TERM_BROADCASTS_WITH,
    OC_TERM_TENSORS,
} oc_term_kind;

/* The values of a tensor that an earlier call made are unknown, and its strides may be. */
typedef enum { OC_COMPUTED = -1, OC_COMPUTED_WITHOUT_STRIDES = -2 } oc_tensor_origin;

enum {
    OC_OUTPUT_DTYPE,
    OC_OUTPUT_SIZE,
    OC_OUTPUT_STRIDES,
    OC_OUTPUT_OFFSET,
    OC_OUTPUT_AUXILIARY,
    OC_OUTPUT_VALUES,
    OC_OUTPUT_SURROGATE_GRADIENT,
    OC_OUTPUT_FIELDS
};
enum {
    OC_TENSORS_DTYPE,
    OC_TENSORS_SIZE,
    OC_TENSORS_VALUES,
    OC_TENSORS_LAYOUT,
    OC_TENSORS_ON_HOST
};

typedef struct oc_term oc_term;
struct oc_term {
    oc_term_kind kind;
    int count;
    const oc_term **items;
    int64_t integer;
    double real, imaginary;
    const char *text;
    oc_tensor *tensor;
    int height, weight; /* 0 until oc_term_weigh has been here */
};

extern const oc_term oc_none, oc_true, oc_false, oc_unknown;

/* With room for `count` items, which the caller fills. */
oc_term *oc_term_new(oc_arena *arena, oc_term_kind kind, int count);
const oc_term *oc_term_bool(bool truth);
const oc_term *oc_term_int(oc_arena *arena, int64_t integer);
const oc_term *oc_term_real(oc_arena *arena, double real);
const oc_term *oc_term_dtype(oc_arena *arena, oc_dtype dtype);
const oc_term *oc_term_ints(oc_arena *arena, const int64_t *ints, int count);
const oc_term *oc_term_pair(oc_arena *arena, oc_term_kind kind, const oc_term *a, const oc_term *b);
/* `origin` is a position or an oc_tensor_origin. */
const oc_term *oc_term_tensor(oc_arena *arena, oc_tensor *tensor, int origin);

/* A literal that is neither a list nor a tensor. */
const oc_term *oc_term_from_scalar(oc_arena *arena, const oc_value *value);
/* Any literal. A tensor is shared, and has position 0. */
const oc_term *oc_term_from_literal(oc_arena *arena, const oc_value *value);
/* With all that it holds. A term that stands in several places stays one. */
const oc_term *oc_term_copy(oc_arena *arena, const oc_term *term);
/* NULL for a term that the notation cannot spell. A tensor is shared, not copied. */
oc_value *oc_term_to_value(oc_arena *arena, const oc_term *term);

/* How many terms are below this one, counting a shared one each time, up to G_MAXINT. Notes it and
 * the height in the term, whose items must be final. */
int oc_term_weigh(const oc_term *term);

bool oc_term_is_integer(const oc_term *term); /* bools count, as in Python */
bool oc_term_is_real(const oc_term *term);    /* integers count */
bool oc_term_is_number(const oc_term *term);  /* real or complex */
double oc_term_as_real(const oc_term *term);
/* Copies out a list of at most OC_MAX_RANK integers; false for anything else. */
bool oc_term_get_ints(const oc_term *list, int64_t *ints);
bool oc_term_is_text(const oc_term *term, const char *text);
bool oc_term_equal(const oc_term *a, const oc_term *b);
/* "int", "list", "tensor", "domain"... */
const char *oc_term_kind_name(const oc_term *term);
