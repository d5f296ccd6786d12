/* A short summary of a run for a job's page, in GitHub's and GitLab's Markdown. Its size is bounded
 * whatever the run holds, since such pages refuse large ones. */
#pragma once

#include "reports/formats/digest.h"

GString *oc_markdown_report(const oc_digest *digest);
/* Whether `text` is one summary, with nothing written before or after it. */
bool oc_markdown_is_report(const char *text);
