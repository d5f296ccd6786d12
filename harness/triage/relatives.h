/* The cases that experiments use in the place of a finding's own, or beside it. */
#pragma once

#include "oracles/judges/trial_state.h"

/* The cases to try, the most ordinary first. Reduction leaves tensors empty or all infinite, where
 * the defect may not need that. `real` is eager's answer to the finding's case. */
GPtrArray *oc_relatives_list(const oc_catalog *catalog, const oc_finding *finding, const oc_case *c,
                             const oc_observation *real);

/* The call through the other form that a respelling names; NULL where that takes more than another
 * operator and its out= tensors. */
oc_case *oc_relative_form(const oc_catalog *catalog, const oc_case *c, const char *respelling,
                          const oc_observation *real);

/* With `grad` on the input at this position; NULL unless that is of floats. */
oc_case *oc_relative_with_gradient(const oc_case *c, guint position);
/* With floats in 64 bits. */
oc_case *oc_relative_in_float64(const oc_case *c);
