/* The devices of this machine, as their drivers and PyTorch see them. */
#pragma once

#include "oracles/lanes/target.h"
#include "reports/store/store_devices.h"

/* Its texts are interned. */
typedef struct {
    oc_device_row row;
    const char *type;
    int index;       /* as PyTorch and the driver number it, or -1 where there is no device */
    const char *pin; /* the VARIABLE=VALUE that leaves a process this device alone, or NULL */
    const char *retirement; /* read it with oc_device_retirement */
} oc_device;

/* Appends an oc_device for each device of the type. If there is none, appends one that says why and
 * returns false. */
bool oc_inventory_ask_driver(GPtrArray *devices, const char *type);
/* Takes in the probe's list of the type: PyTorch's name for each device, or why it cannot use it.
 * For a type without a driver, this is what appends the devices. */
void oc_inventory_add_torch_view(GPtrArray *devices, const char *type, const json_t *answer,
                                 const char *version);

/* The device that a name such as "cuda:1" stands for. A type alone is its first usable device.
 * Where there is none, returns NULL and sets `*why`. */
oc_device *oc_inventory_find(const GPtrArray *devices, const char *name, char **why);
