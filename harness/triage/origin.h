/* Observes where in PyTorch a finding comes from, which tells the findings of one cause. */
#pragma once

#include "oracles/judges/trial_state.h"

/* Sets the `site` or the `kernels` of the finding's triage. */
void oc_origin_locate(oc_observer *observer, const oc_catalog *catalog, const oc_case *c,
                      oc_target target, oc_finding *finding);
