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

/* The letters of an error's first line: its numbers are the sizes of one case. */
char *oc_complaint_in(const char *error);
