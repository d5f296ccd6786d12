/* What the parse*.c files share; other code uses notation.h. A function that returns NULL or false
 * has left its error in the scanner. */
#pragma once

#include "cases/model/case.h"
#include "cases/notation/scanner.h"

/* A tensor is completed once the whole line is read, since a size may be a symbol that gets its
 * value further on. */
typedef struct {
    oc_tensor *tensor;
    const oc_tensor *base;
    const char *at, *data_at;
    bool has_strides;
} oc_written_tensor;

typedef struct {
    oc_symbol symbol;
    int64_t *slot; /* receives the value */
    const char *at;
    bool is_size;
} oc_symbol_use;

typedef struct {
    oc_scanner scanner;
    int depth;
    bool literals_only, has_call;
    GHashTable *names;         /* those bound so far, each to the oc_statement that it leads to */
    GHashTable *symbol_values; /* oc_symbol to int64_t * */
    GArray *symbol_uses;       /* of oc_symbol_use */
    GArray *tensors;           /* of oc_written_tensor */
} oc_parser;

/* parse_literal.c */
bool oc_parse_number_is_next(oc_scanner *scanner);
/* A bool, int, float or complex number. */
oc_value *oc_parse_number(oc_scanner *scanner);
bool oc_parse_integer(oc_scanner *scanner, int64_t least, const char *expected, int64_t *integer);
oc_value *oc_parse_string(oc_scanner *scanner);

/* parse_symbol.c */
/* 0 unless the word is spelled as a symbol. */
oc_symbol oc_symbol_from_name(const char *word);
/* Reads the `:5` that may follow a symbol's name. */
bool oc_parse_symbol(oc_parser *parser, oc_symbol_use use);
bool oc_parse_resolve_symbols(oc_parser *parser);

/* parse_tensor.c */
/* Reads what follows the dtype, which starts at `at`. */
oc_value *oc_parse_tensor(oc_parser *parser, oc_dtype dtype, const char *at);
bool oc_parse_complete_tensors(oc_parser *parser);

/* parse_value.c */
oc_value *oc_parse_value(oc_parser *parser);
/* Gives a list or call a copy of `items`. */
oc_value *oc_parse_with_items(oc_arena *arena, oc_value *value, const GPtrArray *items);
