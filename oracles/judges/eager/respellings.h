/* Picks the other ways to make a call that must give eager's answer. */
#pragma once

#include "oracles/judges/trial.h"

/* The interned texts of the respellings of the calls of `claim`, family by family. `real` is
 * eager's run of them. Where that raised, only a plainer layout is worth a try. */
GPtrArray *oc_respellings_list(const oc_plan *plan, const oc_request *claim,
                               const oc_observation *real);

/* The run of one of them, on the device and for the calls of `claim`. */
oc_request oc_respelled_request(const oc_request *claim, const char *respelling);

/* The respelling in 64 bits, with the inputs moved by a few last places unless `nudge` is 0. */
const char *oc_respelling_nudge(const char *in_wide_dtypes, int nudge);

/* Whether fewer paths of a kernel lead to its answer than to that of the call as written. */
bool oc_respelling_is_plainer(const char *respelling);
