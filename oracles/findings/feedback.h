#pragma once

#include "cases/model/case.h"

/* By the name alone, since findings are grouped without a catalog. */
bool oc_is_named_in_place(const char *op);

/* The call that writes into an input what was computed from that input's storage, or NULL. */
const oc_value *oc_find_feedback(const oc_case *c);
