/* Standalone Python scripts that test a finding's claim with torch alone; docs/repro.md says how
 * they end. Writing one fails for a finding that is not as a judge left it, or without the probe.
 */
#pragma once

#include "reports/store/store.h"

char *oc_repro_script(const oc_finding *finding, const oc_run *run, GError **error);
/* A report to file, around the short script if the finding has one and else around the long one. */
char *oc_repro_markdown(const oc_finding *finding, const oc_run *run, GError **error);

/* The script of at most 15 lines in the public API that triage has run; or NULL. */
char *oc_repro_short_script(const oc_finding *finding, const oc_run *run);

/* Leaves only the file's name of each absolute path. A web address stays. */
char *oc_without_folders(const char *text);
