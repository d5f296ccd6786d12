/* Applies the vendor's file to a trial, and notes which of its lines were needed. */
#pragma once

#include "oracles/findings/vendor.h"
#include "oracles/judges/trial_state.h"
#include "oracles/judges/values/elements.h"

/* The line that calls an operator of the case unsupported for one of its dtypes, or NULL. */
const oc_declaration *oc_declared_gap(const oc_trial *trial, const oc_request *claim);
/* The line that says whether strides count for the case, or NULL. */
const oc_declaration *oc_declared_strides(const oc_trial *trial, const oc_request *claim);
/* Whether the two agree within a declared tolerance, or the run's. `is_needed` says that they
 * differ without one. */
bool oc_declared_tolerance_covers(oc_trial *trial, const oc_request *claim, const oc_elements *real,
                                  const oc_elements *claimed, bool is_needed);

void oc_declared_note(oc_trial *trial, const oc_request *claim, const oc_declaration *declaration,
                      bool is_needed);
