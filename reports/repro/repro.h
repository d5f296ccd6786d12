/* Standalone Python scripts that test a finding's claim with torch alone; docs/repro.md says how
 * they end. Both functions fail on a finding that is not as a judge left it, or without the probe.
 */
#pragma once

#include "reports/store/store.h"

char *oc_repro_script(const oc_finding *finding, const oc_run *run, GError **error);
/* An issue body around the script. */
char *oc_repro_markdown(const oc_finding *finding, const oc_run *run, GError **error);
