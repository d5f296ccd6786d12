/* A finding in the words of a user. */
#pragma once

#include "oracles/findings/finding.h"

/* Such as "torch.argmax after torch.neg gives wrong values under torch.compile". Without a public
 * call that shows it, the title names the operator and the lane. */
char *oc_finding_title(const oc_finding *finding);

/* The calls in the public API, or else the case. */
char *oc_finding_call(const oc_finding *finding);
/* What a user gets and should get, or else what the lane and its reference gave. */
const char *oc_finding_right_answer(const oc_finding *finding);
const char *oc_finding_wrong_answer(const oc_finding *finding);

/* "3 wrong results, 1 crash": the causes of a grouped list, by impact. Empty for an empty list. */
char *oc_causes_print(const GPtrArray *findings);
