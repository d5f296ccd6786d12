/* What the program knows of a type of device. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name, *title;
    bool has_driver;       /* in devices/; without one, PyTorch alone works the device */
    bool may_fall_back;    /* to the CPU, for an operator that it lacks */
    const char *hiding;    /* of a GPU: the VARIABLE=VALUE that hides every such device */
    const char *assertion; /* what a kernel prints, where its failed assertion ends the process */
    const char *for_template;  /* VARIABLE=VALUE for every Python process */
    const char *for_worker[2]; /* the same for a worker on such a device */
} oc_device_kind;

/* The types that have a driver, and then a record without a name. */
extern const oc_device_kind oc_device_kinds[];

/* The record of a device such as "cuda:1". A type that is in no row gets one without a driver. */
oc_device_kind oc_device_kind_of(const char *device);
/* The names in the table. */
char *oc_device_kind_join_names(const char *separator);
/* "cuda" for "cuda:1", interned. */
const char *oc_device_type(const char *device);
