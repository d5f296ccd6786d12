/* The syntax tree of a rule file. docs/rules.md defines the language. Names are interned. */
#pragma once

#include "cases/base/error.h"
#include "cases/rules/term.h"

typedef struct {
    const char *file;
    int line;
} oc_place;

typedef enum {
    OC_NODE_CONSTANT,      /* constant */
    OC_NODE_NAME,          /* name */
    OC_NODE_LIST,          /* children */
    OC_NODE_COMPREHENSION, /* [children[0] for name in children[1] if children[2]] */
    OC_NODE_CALL,          /* name(children) */
    OC_NODE_ATTRIBUTE,     /* children[0].name */
    OC_NODE_INDEX,         /* children[0][children[1]] */
    OC_NODE_SLICE,         /* children[0][children[1]:children[2]] */
    OC_NODE_CHOICE,        /* children[1] if children[0] else children[2] */
    OC_NODE_AND,
    OC_NODE_OR,
    OC_NODE_NOT,
    OC_NODE_OPERATOR, /* children[0] sign children[1] */
} oc_node_kind;

typedef enum {
    OC_SIGN_EQUAL,
    OC_SIGN_UNEQUAL,
    OC_SIGN_LESS,
    OC_SIGN_AT_MOST,
    OC_SIGN_GREATER,
    OC_SIGN_AT_LEAST,
    OC_SIGN_IN,
    OC_SIGN_UNION,
    OC_SIGN_RANGE,
    OC_SIGN_PLUS,
    OC_SIGN_MINUS,
    OC_SIGN_TIMES,
    OC_SIGN_DIVIDE,
    OC_SIGN_FLOOR_DIVIDE,
    OC_SIGN_MODULO,
    OC_SIGN_POWER,
    OC_SIGN_COUNT,
} oc_sign;

extern const char *const oc_sign_spellings[OC_SIGN_COUNT];

typedef struct oc_function oc_function;

typedef struct oc_node oc_node;
struct oc_node {
    oc_node_kind kind;
    oc_place place;
    oc_sign sign;
    const char *name;
    const char *keyword; /* set on an argument passed by keyword */
    const oc_term *constant;
    int count, height;
    oc_node **children;
    /* Set by linking, on a call or on the name of a `def`. The children are then one for each
     * parameter, in order. */
    const oc_function *function;
};

typedef enum {
    OC_CLAUSE_IN,     /* names[0]/names[1]... in expression */
    OC_CLAUSE_VALUES, /* values names[0] in expression */
    OC_CLAUSE_LET,    /* let names[0] = expression */
    OC_CLAUSE_REQUIRE,
    OC_CLAUSE_PREFER,
    OC_CLAUSE_RETURN, /* the expression is the list of returns */
    OC_CLAUSE_USE,    /* the expression calls a template */
} oc_clause_kind;

typedef struct {
    oc_clause_kind kind;
    oc_place place;
    const char **names; /* ends with NULL */
    oc_node *expression;
    const char *text; /* as written */
} oc_clause;

typedef enum { OC_BLOCK_DEF, OC_BLOCK_TEMPLATE, OC_BLOCK_RULE } oc_block_kind;

typedef struct {
    oc_block_kind kind;
    oc_place place;
    const char **names;  /* ends with NULL: the operators of a rule, or the one name */
    oc_node *parameters; /* a list of names, each with its default as child; NULL for a rule */
    oc_node *expression; /* of a def */
    int clause_count;
    oc_clause *clauses;
} oc_block;

/* Appends oc_block pointers, allocated in `arena`. Errors read "FILE:LINE: ...". */
bool oc_rules_parse_file(oc_arena *arena, const char *path, GPtrArray *blocks, GError **error);

/* Stands for the file of rules that were learnt. */
#define OC_LEARNT_PLACE "(learnt)"
bool oc_rules_parse_learnt(oc_arena *arena, const char *text, GPtrArray *blocks, GError **error);
