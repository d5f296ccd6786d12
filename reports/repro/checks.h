/* Picks the part of checks.py.in that tests a finding's claim, and sets that part's variables. */
#pragma once

#include "oracles/lanes/target.h"
#include "reports/repro/parts.h"
#include "reports/store/store.h"

/* NULL where the finding's claim is missing or ill-formed. */
const char *oc_repro_choose_check(oc_parts *parts, const oc_finding *finding, const oc_lane *lane,
                                  const oc_run *run);
bool oc_repro_is_about_schema(const oc_finding *finding);
/* Whether it holds eager on a device against eager on the CPU. */
bool oc_repro_is_cross_device(const oc_finding *finding);
bool oc_repro_lane_traces(const oc_lane *lane);
