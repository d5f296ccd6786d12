/* The lines of a script that restore the settings of a run. */
#pragma once

#include "oracles/findings/finding.h"
#include "oracles/lanes/target.h"
#include "reports/repro/parts.h"

#include <jansson.h>

/* What must happen before torch is imported, and what after. */
char *oc_repro_environment(const oc_parts *parts, const json_t *settings, const oc_lane *lane);
char *oc_repro_setup(const oc_parts *parts, const json_t *settings, const oc_lane *lane,
                     const oc_finding *finding);
