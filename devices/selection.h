/* The variables with which a user picks among Intel GPUs. */
#pragma once

#include "devices/device.h"

/* The entry of ZE_AFFINITY_MASK that leaves only the device at `position`, of those that the
 * driver shows under `mask`, which may be NULL. */
void oc_affinity_entry(const char *mask, int position, char *entry, size_t room);

/* Whether SYCL shows the Level Zero GPU at `position` under this ONEAPI_DEVICE_SELECTOR, which may
 * be NULL. Fails for a selector of sub-devices, to which no process can be pinned. */
bool oc_selector_shows(const char *selector, int position, bool *is_shown, oc_device_error *error);
