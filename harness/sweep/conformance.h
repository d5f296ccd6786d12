/* Turns verdicts into the counts of the conformance table. */
#pragma once

#include "oracles/judges/verdict.h"
#include "reports/store/store_conformance.h"

/* oc_conformance_count values for the verdict of one case. */
GArray *oc_conformance_counts(const oc_catalog *catalog, const oc_case *c,
                              const oc_verdict *verdict);
