/* What all correct results share where the result itself is not unique, such as the product of the
 * factors. A rule lists such invariants as an output's `values`; prelude.rules spells them. */
#pragma once

#include "cases/rules/term.h"
#include "oracles/judges/values/elements.h"

/* The invariant of output `index` of a run. NULL where it is ill-formed, costs too much, or needs
 * values that cannot be read. `has_siblings` says that the outputs are all those of one call. */
oc_elements *oc_invariant_compute(const oc_term *invariant, const oc_observation *run, int index,
                                  bool has_siblings);

/* These two take an invariant that could be computed. */
/* Whether computing it rounds, as a product does and a selection does not. */
bool oc_invariant_rounds(const oc_term *invariant);
/* "values_at_indices(x0, 5, 1)", where x0 is the first input. */
char *oc_invariant_print(const oc_term *invariant);
