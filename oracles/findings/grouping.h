/* Groups findings by cause. They share one if a single patch to PyTorch would end them all, as far
 * as their symptoms and the code that they ran can tell. */
#pragma once

#include "oracles/findings/finding.h"

/* Puts the findings that share a cause side by side, where the first of them stood, and sets their
 * `cause`. */
void oc_findings_group(GPtrArray *findings);

/* How many findings from `first` on share its cause, in a list that is grouped. */
guint oc_findings_count_group(const GPtrArray *findings, guint first);
/* How many causes have each impact as their worst. */
void oc_findings_count_causes(const GPtrArray *findings, guint counts[OC_IMPACT_COUNT]);
