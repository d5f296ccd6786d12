/* Which of a run's settings a finding needs. A report to file holds no others. */
#pragma once

#include "reports/store/store.h"

/* The run's settings without the variables, flags, modules and threads that the finding shows
 * without. Where this PyTorch cannot tell, they stay. */
json_t *oc_settings_needed_by(const oc_finding *finding, const oc_run *run);
