/* What PyTorch says of the devices in a template's pool. Each answer comes from a process of its
 * own, since it initialises the device. */
#pragma once

#include "harness/workers/template.h"

/* Adds PyTorch's view of the CPU and of the targets' types to the pool. Fails on a type that has no
 * driver and that PyTorch does not know. */
bool oc_devices_ask_torch(oc_template *template, const GArray *targets, GError **error);
/* The same for one type, which is interned. */
bool oc_devices_ask_torch_about(oc_template *template, const char *type, GError **error);
/* Tries the device out, through its driver if it has one. Returns what went wrong, or NULL. */
char *oc_device_try(oc_template *template, const oc_device *device);
/* Retires the GPU if it fails that. */
void oc_device_check_after(oc_template *template, const oc_device *gpu, const char *case_text);
