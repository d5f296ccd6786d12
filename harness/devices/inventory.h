/* The devices of this machine, as their drivers and PyTorch see them. */
#pragma once

#include "harness/workers/template.h"
#include "reports/store/store_devices.h"

/* Its texts are interned. */
typedef struct {
    oc_device_row row;
    const char *type;
    int index;       /* as PyTorch and the driver number it, or -1 where there is no device */
    const char *pin; /* the VARIABLE=VALUE that leaves a process this device alone */
} oc_device;

/* Appends an oc_device for each device of the type, or one that says why there is none. */
void oc_inventory_ask_driver(GPtrArray *units, const char *type);
/* Adds PyTorch's name for each unit of the type, or why PyTorch cannot use it. */
bool oc_inventory_ask_torch(GPtrArray *units, const char *type, oc_template *template,
                            GError **error);

/* The unit that a name such as "cuda:1" stands for. A type alone is its first usable device. Where
 * there is none, returns NULL and sets `*why`, unless that is NULL. */
oc_device *oc_inventory_find(const GPtrArray *units, const char *device, char **why);
