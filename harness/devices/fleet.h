/* The devices of one run: which targets have one, and which have failed. Threads may share it. */
#pragma once

#include "harness/devices/inventory.h"

/* Asks the drivers about the CPU and the devices that the targets name. */
oc_fleet *oc_fleet_new(const GArray *targets);
void oc_fleet_free(oc_fleet *fleet);
bool oc_fleet_has_driver(const oc_fleet *fleet, const char *type);

/* Asks PyTorch, and marks the targets that have a device. Only the fake lane may go without, and
 * not on a device in the list `demanded`, which may be NULL. */
bool oc_fleet_assign(oc_fleet *fleet, oc_template *template, GArray *targets, const char *demanded,
                     GError **error);
/* The GPU that a target's device stands for; NULL for the CPU and for an absent device. */
const oc_unit *oc_fleet_gpu(const oc_fleet *fleet, const char *device);

/* Tries the GPU through its driver, and retires it if that fails. `occasion` ends the sentence that
 * says so. Returns whether it is still in service. */
bool oc_fleet_check(oc_fleet *fleet, const oc_unit *gpu, const char *occasion);
void oc_fleet_retire(oc_fleet *fleet, const oc_unit *gpu, const char *reason);
/* Why it was retired, or NULL. */
const char *oc_fleet_retirement(oc_fleet *fleet, const oc_unit *gpu);
/* Fails if any device was retired. */
bool oc_fleet_is_whole(oc_fleet *fleet, GError **error);

/* Prints "FEATURE is off on DEVICE: REASON", once however many workers report it. */
void oc_fleet_note_loss(oc_fleet *fleet, const char *feature, const char *device,
                        const char *reason);
bool oc_fleet_save(oc_fleet *fleet, oc_store *store, int64_t run, GError **error);
