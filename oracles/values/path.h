/* The path check: a stride that addresses nothing must change neither the results nor the kernels.
 */
#pragma once

#include "oracles/hearing.h"

/* Does nothing for a case without such a stride. Eager has returned for the claim's case. */
void oc_judge_path(oc_hearing *hearing, const oc_request *claim, oc_opinion *opinion);
