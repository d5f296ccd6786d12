/* A cursor over one line of UTF-8. Every function skips spaces and # comments before it looks. The
 * first failure is kept, and its text is "COLUMN: message", counting characters from 1. */
#pragma once

#include "cases/base/arena.h"
#include "cases/base/error.h"

typedef struct {
    const char *line;
    const char *at;
    oc_arena *arena; /* holds the words that are read */
    GError *error;   /* the owner of the scanner frees it */
} oc_scanner;

/* Where the next token starts. */
const char *oc_scanner_peek(oc_scanner *scanner);
/* Consumes the next character if it is `mark`. */
bool oc_scanner_accept(oc_scanner *scanner, char mark);
/* The same, but otherwise fails as oc_scanner_expected does. */
bool oc_scanner_require(oc_scanner *scanner, char mark, const char *expected);
/* Consumes an identifier, or returns NULL if none is next. */
const char *oc_scanner_word(oc_scanner *scanner);
/* Consumes the identifier `word`, unless it opens a dotted name. */
bool oc_scanner_accept_word(oc_scanner *scanner, const char *word);
/* Consumes `identifier =` and returns the identifier, or else consumes nothing. */
const char *oc_scanner_label(oc_scanner *scanner);

/* After an item of a comma-separated sequence: consumes a comma, or checks that `closer` is next.
 */
bool oc_scanner_end_item(oc_scanner *scanner, char closer);

/* These return false. The last two give "expected ..., found TOKEN". */
bool oc_scanner_fail(oc_scanner *scanner, const char *at, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool oc_scanner_expected(oc_scanner *scanner, const char *expected);
bool oc_scanner_expected_at(oc_scanner *scanner, const char *at, const char *expected);

bool oc_is_word_character(char character);
