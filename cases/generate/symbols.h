/* Makes sizes and integer arguments of a case dynamic or unbacked. */
#pragma once

#include "cases/base/rng.h"
#include "cases/rules/rulebook.h"

/* Places share a symbol only where the rules need them to change together. `letter` is 's' or 'u'.
 * Returns whether the case has a symbol now. */
bool oc_add_symbols(oc_case *c, char letter, bool wants_most, const oc_rulebook *rules,
                    const char *device, const oc_catalog *catalog, oc_rng *rng);
