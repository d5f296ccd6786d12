/* Digests of the code under test, which can change while its version and its paths stay. */
#pragma once

#include "harness/workers/template.h"

/* An object of three digests:
 *   named   the content of the Python files that --load names, which is the same on any machine;
 *   loaded  the content of all that --load brought in, with its own imports and libraries;
 *   build   the sizes and times of the interpreter and of PyTorch's files, too large to read. */
json_t *oc_fingerprint(const oc_template *template);
