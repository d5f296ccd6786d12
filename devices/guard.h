/* Guarded memory on any device: each block is poisoned, and lies between two red zones that show a
 * write beyond it. Threads may share a guard. */
#pragma once

#include "devices/device.h"

#include <pthread.h>

enum {
    OC_GUARD_ZONE_BYTES = 512,         /* keeps the alignment of every allocator under it */
    OC_GUARD_MOST_POISONED = 64 << 20, /* of one block; more would touch pages for nothing */
    OC_GUARD_LEAST_REUSED = 1 << 20,
    OC_GUARD_MOST_HELD = 128 << 20,
    OC_GUARD_BUCKETS = 256,
};

typedef struct {
    size_t block_bytes;
    int64_t offset;       /* from the block's start to the nearest damaged byte */
    size_t damaged_bytes; /* 0 where there was no overrun */
} oc_overrun;

typedef struct {
    oc_overrun overrun; /* the first that was seen */
    bool was_exhausted; /* an allocation was refused */
} oc_guard_report;

typedef struct {
    const oc_driver *driver;
    /* Kernels may still be using what is released, so it is kept until the round ends. Once
     * too much is, a large block goes out again as it is, as from PyTorch's own allocator. */
    bool is_asynchronous;
    /* The rest starts as zeros. */
    pthread_mutex_t lock;
    struct oc_block *buckets[OC_GUARD_BUCKETS], *released;
    size_t released_bytes;
    uint64_t round;
    unsigned serial;
    uint8_t poison;
    oc_guard_report report;
} oc_guard;

/* Starts a round. Only the blocks allocated in a round count for its report. */
void oc_guard_begin(oc_guard *guard, uint8_t poison);
/* The device must be idle. */
oc_guard_report oc_guard_end(oc_guard *guard);

/* NULL for no bytes, and on failure. No lock is held while the driver allocates, so it may throw.
 */
void *oc_guard_allocate(oc_guard *guard, size_t bytes);
/* False for memory that is not this guard's. */
bool oc_guard_release(oc_guard *guard, void *memory);

/* Takes a block of this round whose first half PyTorch has filled with ones, writes past its end,
 * and ends the round. Returns what does not work, or NULL. */
const char *oc_guard_test(oc_guard *guard, void *memory, size_t bytes);
