#pragma once

#include "cases/model/case.h"

/* The call that writes into an input what was computed from that input's storage, or NULL. */
const oc_value *oc_find_feedback(const oc_case *c);
