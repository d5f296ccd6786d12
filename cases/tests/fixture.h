/* Rules and operators of a test's own, in the namespace `demo`. */
#pragma once

#include "cases/generate/generator.h"
#include "cases/rules/ruling.h"

typedef struct {
    oc_catalog *catalog;
    oc_rulebook *book;
} fixture;

/* Reads the shipped prelude, then `text` as the file t.rules. */
oc_rulebook *fixture_read_rules(const char *text, GError **error);

/* `schemas` has one operator a line, as "f.default x:Tensor! n:int[]?=None *out:Tensor! 2". `!` is
 * written, `&` viewed, `*` keyword only, and a last number counts the returns, by default 1. */
fixture fixture_make(const char *schemas, const char *rules);
void fixture_clear(fixture *f);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fixture, fixture_clear)

oc_case *fixture_case(const char *text);
oc_validity fixture_judge(const fixture *f, const oc_case *c);
/* Fails the test where the rule has a fault. */
oc_case *fixture_generate(const fixture *f, const oc_seeds *seeds, const char *op, int64_t index);
/* An argument of the first statement. */
const oc_value *fixture_argument(const oc_case *c, int position);
