/* Tells, more finely than ids do, whether two findings of one build have one cause. */
#pragma once

#include "oracles/finding.h"

/* Whether `simpler` may stand for `first`: the same id, kind, dispatcher, raising line and
 * complaint, and no further out of contract. */
bool oc_finding_is_same_defect(const oc_finding *first, const oc_finding *simpler);

/* Puts the findings that share a cause side by side, where the first of them stood, and sets their
 * `cause`. They share one if they are of one kind, and are either forms of one operator or raised
 * by one line. */
void oc_findings_group(GPtrArray *findings);
