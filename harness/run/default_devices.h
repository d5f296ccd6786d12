/* The devices of a run that names neither lanes nor devices. */
#pragma once

#include "harness/workers/template.h"

/* Adds every default lane on a GPU that PyTorch can use. Where there is none, adds the fake lane
 * for each type of GPU, which then judges only cases whose rule gives that type another answer.
 * With `baseline`, adds the same for the devices that its rows name, and nothing else. */
bool oc_default_devices_add(oc_template *template, GArray *targets, const GPtrArray *baseline,
                            GError **error);
