/* Finds the in-place, out=, _copy, _foreach_ and tensor forms of an operator by their schemas. */
#pragma once

#include "cases/model/catalog.h"
#include "oracles/protocol/observation.h"

/* Appends a respelling for each form that can make the one call that `real` ran. */
void oc_siblings_list(const oc_catalog *catalog, const oc_op *op, const oc_observation *real,
                      GPtrArray *respellings);
