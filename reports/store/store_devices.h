/* The part of the store that holds a run's devices, and what it recorded on them. */
#pragma once

#include "reports/store/store.h"

/* Any text but `device` may be NULL. */
typedef struct {
    const char *device; /* "cuda:0", or the type alone where the driver lists none */
    const char *name, *uuid, *driver_version, *torch_name;
    int64_t memory_bytes;
    const char *problem; /* why it is unusable, or was retired */
} oc_device_row;

/* Replaces an earlier row of the device. */
bool oc_store_put_device(oc_store *store, int64_t run, const oc_device_row *row, GError **error);
/* Fails, naming it, if the run retired a device on the way. */
bool oc_store_check_devices(oc_store *store, int64_t run, GError **error);

/* One run of eager. */
typedef struct {
    const char *device; /* the type alone */
    const char *case_text;
    int calls;      /* of the case that ran, or 0 for all */
    bool is_listed; /* a case of the run, and not one that its trial derived */
    const char *reply;
} oc_recorded;

bool oc_store_add_recorded(oc_store *store, int64_t run, const oc_recorded *recorded,
                           GError **error);
/* Hands over each record of the latest run that has any, and sets `*run` to it, or to 0. */
bool oc_store_read_recorded(oc_store *store, int64_t *run,
                            void (*take)(const oc_recorded *recorded, void *into), void *into,
                            GError **error);
