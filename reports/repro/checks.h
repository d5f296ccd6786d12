/* Writes the call of the function in probe/repro/ that tests a finding's claim. */
#pragma once

#include "reports/store/store.h"

/* `options` are those of the lane's runner, each after a comma. `witness` may be NULL. Returns NULL
 * where the claim is missing or ill-formed. */
char *oc_repro_check(const oc_finding *finding, const oc_run *run, const oc_case *c,
                     const oc_case *witness, const char *options);
/* Whether it holds eager on a device against eager on the CPU. */
bool oc_repro_is_cross_device(const oc_finding *finding);
