/* The alias and mutation judge: which output shares storage with which input, and which inputs
 * changed. The observations have returned. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Holds a lane against eager. Both have the same structure. */
void oc_judge_sharing(const oc_observation *real, const oc_observation *claimed,
                      GPtrArray *findings);

/* Holds eager against the schema and tags of a case's one operator. */
void oc_judge_schema(oc_trial *trial, const oc_observation *real, GPtrArray *findings);

/* Holds the strides that compiled code hands to an operator against its layout tag. */
void oc_judge_received(const oc_op *op, const oc_observation *real, const oc_observation *claimed,
                       GPtrArray *findings);
bool oc_op_constrains_strides(const oc_op *op);
