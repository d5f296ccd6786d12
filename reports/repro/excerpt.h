/* Cuts Python out of the installed probe, so that a script runs the very text that the probe runs.
 * The unit is a top-level definition, without its annotations. Names are followed through the
 * probe's relative imports; other imports are copied. The files must be formatted as ruff does. */
#pragma once

#include "cases/base/error.h"

/* A script that runs `prelude` before it imports torch, and `code` after all that the two use,
 * directly or not, of probe/repro/ and probe/lanes/RUNNER.py. */
char *oc_excerpt_around(const char *runner, const char *prelude, const char *code, GError **error);
bool oc_excerpt_has(const char *runner, const char *name);
