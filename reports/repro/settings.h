/* The lines of a script that restore the settings of a run. */
#pragma once

#include "cases/model/case.h"
#include "oracles/findings/finding.h"
#include "oracles/lanes/target.h"

#include <jansson.h>

/* What must happen before torch is imported, and what after. */
char *oc_repro_environment(const json_t *settings);
char *oc_repro_setup(const json_t *settings, const oc_finding *finding, const oc_case *c);

/* For a short script: the lines that restore variables, flags, modules and threads. */
char *oc_repro_prelude(const json_t *settings);
