/* Near matches for a mistyped name. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* "; did you mean A, B or C?" for the closest of `names` within `most_edits`, or "". */
char *oc_spelling_suggest(const char *typed, const GPtrArray *names, int most_edits);
