/* The case model: statements over a tree of values, all in the case's arena. notation.h spells it.
 */
#pragma once

#include "cases/base/arena.h"
#include "cases/model/dtype.h"
#include "cases/model/layout.h"

/* 0 is no symbol, n+1 is the dynamic size s<n>, and -(n+1) the unbacked size u<n>. Every use of a
 * symbol carries its value. */
typedef int oc_symbol;

typedef struct oc_value oc_value;

enum { OC_SEED_BY_POSITION = -1 };

typedef struct {
    oc_dtype dtype;
    oc_layout layout;  /* strides are always filled in */
    oc_symbol *symbol; /* one for each dim */
    oc_value *fill;    /* a number, or NULL */
    oc_value *data;    /* a flat list of numbers in logical row-major order, or NULL */
    const char *file;  /* optional: the absolute path of its values, where those two are NULL */
    int64_t seed;
    const char *base; /* optional: names the earlier input whose storage and values it has */
    bool grad, conj, neg;
    bool stays_on_cpu;
} oc_tensor;

typedef enum {
    OC_VALUE_NONE,
    OC_VALUE_BOOL,     /* integer */
    OC_VALUE_INT,      /* integer, symbol */
    OC_VALUE_FLOAT,    /* real */
    OC_VALUE_COMPLEX,  /* real, imaginary */
    OC_VALUE_STRING,   /* text */
    OC_VALUE_CONSTANT, /* text: what follows "torch.", such as "float64" or "channels_last" */
    OC_VALUE_LIST,     /* items */
    OC_VALUE_TENSOR,   /* tensor */
    OC_VALUE_CALL,     /* text: "aten.add.Tensor"; items: the arguments, positional ones first */
    OC_VALUE_NAME,     /* text: a name that an earlier statement bound */
    OC_VALUE_ITEM,     /* items[0][integer], of a name, a call or another item */
} oc_value_kind;

struct oc_value {
    oc_value_kind kind;
    oc_symbol symbol;
    const char *keyword; /* set on an argument passed by keyword */
    const char *text;
    int64_t integer;
    double real, imaginary;
    oc_tensor *tensor;
    int count;
    oc_value **items;
};

typedef struct {
    const char *name; /* NULL where the statement binds nothing */
    oc_value *value;
} oc_statement;

typedef struct {
    oc_arena *arena;
    int count;
    oc_statement *statements;
    oc_value *returns; /* the list after `return`, or NULL for the last statement's result */
    const char *flags; /* optional: of Inductor, as in "inductor.a=True, inductor.b.c=2" */
} oc_case;

oc_case *oc_case_new(void);
oc_case *oc_case_copy(const oc_case *source);
void oc_case_free(oc_case *c);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_case, oc_case_free)

void oc_case_append(oc_case *c, const char *name, oc_value *value);

/* A flag is "KEY=VALUE". */
void oc_case_add_flag(oc_case *c, const char *flag);
char **oc_case_list_flags(const oc_case *c);

/* The values of one kind, as oc_value pointers into the case. Arguments come before their call, so
 * calls are in running order and tensors in written order, which is their "position". */
GPtrArray *oc_case_collect(const oc_case *c, oc_value_kind kind);

/* What a name stands for; any other value stands for itself. */
const oc_value *oc_case_resolve(const oc_case *c, const oc_value *value);

/* Constructors copy the text and sizes that they are given. */
oc_value *oc_value_new(oc_arena *arena, oc_value_kind kind);
oc_value *oc_value_bool(oc_arena *arena, bool truth);
oc_value *oc_value_int(oc_arena *arena, int64_t integer);
oc_value *oc_value_float(oc_arena *arena, double real);
oc_value *oc_value_text(oc_arena *arena, oc_value_kind kind, const char *text);
/* Room for `count` items, which the caller fills. */
oc_value *oc_value_list(oc_arena *arena, int count);
oc_value *oc_value_call(oc_arena *arena, const char *op, int count);
/* A contiguous tensor with default values. */
oc_value *oc_value_tensor(oc_arena *arena, oc_dtype dtype, int rank, const int64_t *size);
oc_value *oc_value_copy(oc_arena *arena, const oc_value *source);

/* Whether it has other values than the default ones. */
bool oc_tensor_has_values(const oc_tensor *tensor);
void oc_tensor_clear_values(oc_tensor *tensor);

/* "s0" or "u3", interned. */
const char *oc_symbol_name(oc_symbol symbol);
