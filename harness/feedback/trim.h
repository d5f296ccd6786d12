/* Cuts a case of the corpus down to the calls and flags that its new lines need. */
#pragma once

#include "harness/run/subject.h"
#include "harness/workers/worker.h"

/* `lines` holds [FILE, LINE, FUNCTION] for each line that the case reached on `target`. Returns the
 * text of a shorter case that reaches them too. NULL where there is none, or where the case itself
 * does not come back to each of those functions, as with code that runs once in a process. */
char *oc_trim(const oc_subject *subject, oc_worker *worker, const char *text, oc_target target,
              const json_t *lines);
