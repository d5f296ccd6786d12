/* Fits a formula to eager's sizes, which shows that a trace need not have pinned a symbol. */
#pragma once

#include "oracles/judges/dynamic/size_scan.h"

/* Whether some (a * s + b) // c gives this size at all the visited `points`. The last of them is
 * the case's own, and the others differ from it in `symbol`. */
bool oc_size_has_formula(const GPtrArray *points, int symbol, int output, int dim);
