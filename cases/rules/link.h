/* Resolves every name in parsed blocks and writes out templates, so that evaluation needs no
 * checks. */
#pragma once

#include "cases/rules/rulebook.h"

/* Appends an oc_rule pointer to `rules` for each rule block. */
bool oc_rules_link(oc_arena *arena, const GPtrArray *blocks, GPtrArray *rules, GError **error);
