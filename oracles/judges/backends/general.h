/* A backend may get something wrong for every operator, as when it reuses the buffers of its
 * results. Such a general defect is one finding, with a trivial case, and not one an operator. */
#pragma once

#include "oracles/judges/trial_state.h"

/* The trivial cases, and then NULL. */
extern const char *const oc_general_cases[];

/* Moves to `general` those findings of a trivial case that stand for such a defect. */
void oc_general_collect(oc_verdict *verdict, GPtrArray *general);
/* Drops each finding that one of the plan's general findings stands for, and enters that one. */
void oc_general_replace(oc_trial *trial, const oc_request *claim, GPtrArray *findings);
bool oc_is_general(const oc_plan *plan, const oc_finding *finding);
