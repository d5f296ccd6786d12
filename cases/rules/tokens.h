/* Splits one statement of a rule file into tokens. The first error sticks, and ends the tokens. */
#pragma once

#include "cases/rules/syntax.h"

typedef enum { OC_TOKEN_END, OC_TOKEN_WORD, OC_TOKEN_LITERAL, OC_TOKEN_SIGN } oc_token_kind;

typedef struct {
    oc_arena *arena;
    oc_place place; /* of the current token */
    const char *rest;
    int depth;
    GError *error;

    oc_token_kind kind;
    const char *text; /* interned */
    const oc_term *literal;
} oc_tokens;

/* `text` may span lines. */
void oc_tokens_start(oc_tokens *tokens, oc_arena *arena, oc_place place, const char *text);
void oc_tokens_advance(oc_tokens *tokens);
bool oc_tokens_at(const oc_tokens *tokens, const char *text);
bool oc_tokens_accept(oc_tokens *tokens, const char *text);
void oc_tokens_expect(oc_tokens *tokens, const char *text);
const char *oc_tokens_expect_name(oc_tokens *tokens);
/* "expected WHAT, found ...". */
void oc_tokens_fail(oc_tokens *tokens, const char *what);

/* Never NULL; worthless once an error is set. */
oc_node *oc_parse_expression(oc_tokens *tokens);
/* Expressions separated by commas, to the end of the statement, as a list. */
oc_node *oc_parse_expressions(oc_tokens *tokens);
/* An optional "(a, b=1)", as a list of names with their defaults as children. */
oc_node *oc_parse_parameters(oc_tokens *tokens);
oc_node *oc_node_new(oc_tokens *tokens, oc_node_kind kind, int count, oc_node *const *children);
