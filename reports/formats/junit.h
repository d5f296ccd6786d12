/* A run as JUnit XML, in the dialect that Jenkins, GitLab and the GitHub actions for it share. It
 * has a failure or an error where the job should be red. */
#pragma once

#include "reports/formats/digest.h"

GString *oc_junit_report(const oc_digest *digest);
/* Whether `text` has the start and the end of a report. */
bool oc_junit_is_report(const char *text);
