/* The devices of one run: which targets have one, and which have failed. Threads may share it. */
#pragma once

#include "harness/devices/inventory.h"

/* Asks the drivers about the CPU and the devices that the targets name. */
oc_device_pool *oc_device_pool_new(const GArray *targets);
void oc_device_pool_free(oc_device_pool *device_pool);
bool oc_device_pool_has_driver(const oc_device_pool *device_pool, const char *type);

/* Asks PyTorch, and marks the targets that have a device. Only the fake lane may go without, and
 * not on a device in the list `demanded`, which may be NULL. */
bool oc_device_pool_assign(oc_device_pool *device_pool, oc_template *template, GArray *targets,
                           const char *demanded, GError **error);
/* The GPU that a target's device stands for; NULL for the CPU and for an absent device. */
const oc_device *oc_device_pool_gpu(const oc_device_pool *device_pool, const char *device);

/* Tries the GPU through its driver, and retires it if that fails. `occasion` ends the sentence that
 * says so. Returns whether it is still in service. */
bool oc_device_pool_check(oc_device_pool *device_pool, const oc_device *gpu, const char *occasion);
void oc_device_pool_retire(oc_device_pool *device_pool, const oc_device *gpu, const char *reason);
/* Why it was retired, or NULL. */
const char *oc_device_pool_retirement(oc_device_pool *device_pool, const oc_device *gpu);
/* Fails if any device was retired. */
bool oc_device_pool_is_whole(oc_device_pool *device_pool, GError **error);

/* Prints "FEATURE is off on DEVICE: REASON", once however many workers report it. */
void oc_device_pool_note_loss(oc_device_pool *device_pool, const char *feature, const char *device,
                              const char *reason);
bool oc_device_pool_save(oc_device_pool *device_pool, oc_store *store, int64_t run, GError **error);
