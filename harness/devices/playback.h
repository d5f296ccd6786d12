/* What an earlier run recorded, which stands in for eager. Threads may share it. */
#pragma once

#include "cases/model/catalog.h"
#include "oracles/protocol/request.h"

typedef struct oc_playback oc_playback;

/* The latest run in the database that recorded anything. */
oc_playback *oc_playback_load(const char *path, GError **error);
void oc_playback_free(oc_playback *recording);

/* The fake lane on each recorded device, as --lanes spells it. */
const char *oc_playback_lanes(const oc_playback *recording);
/* Fails unless all targets are of those lanes. */
bool oc_playback_assign(const oc_playback *recording, GArray *targets, GError **error);
/* Says so if the PyTorch here is not the recorded one. Returns a sentence for each finding. */
const char *oc_playback_introduce(const oc_playback *recording, const char *version,
                                  const char *revision);

/* The recorded cases of the operators that match `ops`, which may be NULL, as oc_listed_case
 * pointers. Says how many it leaves out because this build lacks an operator. */
GPtrArray *oc_playback_cases(const oc_playback *recording, const oc_catalog *catalog,
                             const char *ops, GError **error);
/* For a request of eager. What is not recorded raises an error that makes a skip. */
oc_observation *oc_playback_observe(const oc_playback *recording, const oc_request *request);
