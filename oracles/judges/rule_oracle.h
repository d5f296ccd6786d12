/* The third opinion: holds observations against what the rules compute without PyTorch. */
#pragma once

#include "oracles/judges/trial_state.h"

/* The rule's term for leaf `index` of a result, if it knows that to be a tensor; else NULL. */
const oc_term *oc_rule_of_output(const oc_ruling *ruling, const oc_observation *real, int index);

/* Records in the verdict how the rule fared against `real`, eager's run on the CPU. */
void oc_rule_oracle_audit(oc_trial *trial, const oc_ruling *ruling, const oc_observation *real);

/* Sets the contract of a finding, calls a wrong auxiliary size a buffer_size, and says whose side
 * the rule takes. `claimed` is what the finding's lane showed. */
void oc_rule_oracle_weigh(const oc_ruling *ruling, const oc_observation *real,
                          const oc_observation *claimed, oc_finding *finding);

/* Holds a claim about an absent device against the rule. */
void oc_rule_oracle_stand_in(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);

/* One line: the outputs that the rule expects, or why it expects none. */
char *oc_ruling_print(const oc_ruling *ruling);
/* In validity, or in what the call returns. */
bool oc_rulings_differ(const oc_ruling *on_cpu, const oc_ruling *on_device);
