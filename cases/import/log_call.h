/* Reads one call as PyTorch's operator logs spell it: ((T([2, 3], f16), 0.5), {'alpha': 2}). The
 * text looks like Python, and is parsed, never evaluated. */
#pragma once

#include "cases/model/case.h"
#include "cases/notation/scanner.h"

/* NULL, with the error in the scanner, for bad syntax and for what a case cannot spell. */
oc_value *oc_log_parse_call(oc_scanner *scanner, const char *op);
