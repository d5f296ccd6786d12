/* How far a call is from what users write. Maintainers ask for ordinary data and public calls. */
#pragma once

#include "reports/repro/demo.h"

/* An extreme value is not finite, or lies beyond what a 32-bit integer holds. */
typedef enum { OC_ORDINARY, OC_PARTLY_EXTREME, OC_EXTREME } oc_extremity;

oc_extremity oc_tensor_extremity(const oc_tensor *tensor);
/* That of its most extreme input. */
oc_extremity oc_case_extremity(const oc_case *c);
bool oc_case_has_empty_input(const oc_case *c);

/* Where even the right answer is no number. */
enum { OC_ODDITY_OF_NAN = 100 };

/* 0 for the plainest. `demo` is optional. */
int oc_oddity(const oc_finding *finding, const oc_case *c, const oc_demo *demo);
