/* Tells, more finely than ids do, whether two findings of one build have one cause. */
#pragma once

#include "oracles/findings/finding.h"

/* Whether `simpler` may stand for `first`: the same id, kind, dispatcher, raising line and
 * complaint, and no further out of contract. */
bool oc_finding_is_same_defect(const oc_finding *first, const oc_finding *simpler);

/* Looser than that, for two forms of one program: the operator and the output may differ, and a
 * wrong value may lie in an input. */
bool oc_findings_have_one_symptom(const oc_finding *a, const oc_finding *b);

/* What a case's failure looks like, without what rounding or a moved line of PyTorch would change.
 * Two builds that give one case different forms have different defects. */
char *oc_finding_form(const oc_finding *finding);

/* Puts the findings that share a cause side by side, where the first of them stood, and sets their
 * `cause`. They share one if they are of one kind, and are either forms of one operator or raised
 * by one line. */
void oc_findings_group(GPtrArray *findings);
