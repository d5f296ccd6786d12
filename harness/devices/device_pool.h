/* The devices of one run: which targets have one, and which have failed. Threads may share it. */
#pragma once

#include "harness/devices/inventory.h"

typedef struct {
    GPtrArray *devices;   /* oc_device pointers */
    GPtrArray *gpu_types; /* interned: those of the targets, less any whose driver lists nothing */
    GHashTable *gpus;     /* an interned device of a target to its oc_device */
    GHashTable *losses;
} oc_device_pool;

/* Asks the drivers about the CPU and the devices that the targets, which may be NULL, name. */
oc_device_pool *oc_device_pool_new(const GArray *targets);
/* The same for one more type. */
void oc_device_pool_add(oc_device_pool *pool, const char *type);
void oc_device_pool_free(oc_device_pool *pool);

/* Marks the targets that have a device. Only the fake lane may go without, and not on a device in
 * the list `demanded`, which may be NULL. */
bool oc_device_pool_assign(oc_device_pool *pool, GArray *targets, const char *demanded,
                           GError **error);
/* The GPU that a target's device stands for; NULL for the CPU and for an absent device. */
const oc_device *oc_device_pool_gpu(const oc_device_pool *pool, const char *device);

/* As many of `wanted` jobs as the free memory of each GPU holds, and at least one. */
int oc_device_pool_fit_jobs(const oc_device_pool *pool, int wanted);

void oc_device_retire(const oc_device *gpu, const char *reason);
/* Why it was retired; NULL if it was not, or if `gpu` is NULL. */
const char *oc_device_retirement(const oc_device *gpu);
/* Fails if any device was retired. */
bool oc_device_pool_is_whole(const oc_device_pool *pool, GError **error);

/* Prints "FEATURE is off on DEVICE: REASON", once however many workers report it, and not at all
 * for a NULL reason. */
void oc_device_pool_note_loss(oc_device_pool *pool, const char *feature, const char *device,
                              const char *reason);
bool oc_device_pool_save(const oc_device_pool *pool, oc_store *store, int64_t run, GError **error);
