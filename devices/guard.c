#include "devices/guard.h"

#include <stdlib.h>

enum { ZONE = OC_GUARD_ZONE_BYTES, FIRST_MARK = 0xd1, MARKS = 31, MOST_TESTED_BYTES = 256 };

/* Kept apart from the memory, where a kernel could damage it. */
typedef struct oc_block {
    struct oc_block *next;
    uint8_t *memory;
    size_t bytes;
    uint64_t round;
    uint8_t mark; /* fills its zones */
} block;

static block **link_to(oc_guard *guard, const void *memory)
{
    uint64_t hash = (uintptr_t)memory * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    block **link = &guard->buckets[hash % OC_GUARD_BUCKETS];
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    return link;
}

/* Walks away from the block, so that the first damage is the nearest. */
static void inspect_zone(const oc_guard *guard, const block *b, bool is_after, oc_overrun *overrun)
{
    uint8_t zone[ZONE];
    int64_t start = is_after ? (int64_t)b->bytes : -ZONE;
    if (!guard->driver->read(zone, b->memory + start, ZONE, &(oc_device_error){0}))
        return; /* the device has failed, which polling it shows */
    uint8_t damage = 0;
    for (int i = 0; i < ZONE; i++)
        damage |= zone[i] ^ b->mark;
    for (int step = 0; damage && step < ZONE; step++) {
        int i = is_after ? step : ZONE - 1 - step;
        if (zone[i] != b->mark && overrun->damaged_bytes++ == 0)
            *overrun = (oc_overrun){b->bytes, start + i, 1};
    }
}

static void inspect(oc_guard *guard, const block *b)
{
    if (b->round != guard->round || guard->report.overrun.damaged_bytes > 0)
        return;
    inspect_zone(guard, b, true, &guard->report.overrun);
    inspect_zone(guard, b, false, &guard->report.overrun);
}

static void dispose(oc_guard *guard, block *b)
{
    inspect(guard, b);
    guard->driver->release(b->memory - ZONE);
    free(b);
}

void oc_guard_begin(oc_guard *guard, uint8_t poison)
{
    pthread_mutex_lock(&guard->lock);
    guard->round++;
    guard->serial = 0;
    guard->poison = poison;
    guard->report = (oc_guard_report){0};
    pthread_mutex_unlock(&guard->lock);
}

oc_guard_report oc_guard_end(oc_guard *guard)
{
    pthread_mutex_lock(&guard->lock);
    for (block *b; (b = guard->released);) {
        guard->released = b->next;
        dispose(guard, b);
    }
    guard->released_bytes = 0;
    for (int i = 0; i < OC_GUARD_BUCKETS; i++)
        for (const block *b = guard->buckets[i]; b; b = b->next)
            inspect(guard, b);
    oc_guard_report report = guard->report;
    pthread_mutex_unlock(&guard->lock);
    return report;
}

static bool prepare(oc_guard *guard, block *b, oc_device_error *error)
{
    /* Marks differ between blocks, or a copy that runs over both of its ends would leave none. */
    b->mark = (uint8_t)(FIRST_MARK + guard->serial++ % MARKS);
    b->round = guard->round;
    size_t poisoned = b->bytes < OC_GUARD_MOST_POISONED ? b->bytes : OC_GUARD_MOST_POISONED;
    return guard->driver->fill(b->memory - ZONE, b->mark, ZONE, error) &&
           guard->driver->fill(b->memory, guard->poison, poisoned, error) &&
           guard->driver->fill(b->memory + b->bytes, b->mark, ZONE, error);
}

/* Autotuning takes and drops one large buffer for each candidate. */
static void *reuse(oc_guard *guard, size_t bytes)
{
    pthread_mutex_lock(&guard->lock);
    block **link = &guard->released;
    while (*link && (*link)->bytes != bytes)
        link = &(*link)->next;
    block *b = guard->released_bytes >= OC_GUARD_MOST_HELD ? *link : NULL;
    if (b) {
        *link = b->next;
        b->next = NULL;
        *link_to(guard, b->memory) = b;
        guard->released_bytes -= bytes;
    }
    pthread_mutex_unlock(&guard->lock);
    return b ? b->memory : NULL;
}

void *oc_guard_allocate(oc_guard *guard, size_t bytes)
{
    void *reused = bytes >= OC_GUARD_LEAST_REUSED ? reuse(guard, bytes) : NULL;
    if (bytes == 0 || reused)
        return reused;
    oc_device_error error = {OC_DEVICE_NO_MEMORY};
    void *start = NULL;
    size_t padded = bytes > SIZE_MAX - 2 * ZONE ? SIZE_MAX : bytes + 2 * ZONE;
    block *b = guard->driver->allocate(&start, padded, &error) ? malloc(sizeof *b) : NULL;
    if (b)
        *b = (block){.memory = (uint8_t *)start + ZONE, .bytes = bytes};

    pthread_mutex_lock(&guard->lock);
    void *memory = b && prepare(guard, b, &error) ? b->memory : NULL;
    if (memory) {
        *link_to(guard, memory) = b;
    } else {
        guard->report.was_exhausted |= error.trouble == OC_DEVICE_NO_MEMORY;
        if (start)
            guard->driver->release(start);
        free(b);
    }
    pthread_mutex_unlock(&guard->lock);
    return memory;
}

bool oc_guard_release(oc_guard *guard, void *memory)
{
    pthread_mutex_lock(&guard->lock);
    block **link = link_to(guard, memory), *b = *link;
    bool is_ours = b != NULL;
    if (b)
        *link = b->next;
    if (b && guard->is_asynchronous) {
        b->next = guard->released;
        guard->released = b;
        guard->released_bytes += b->bytes;
    } else if (b) {
        dispose(guard, b);
    }
    pthread_mutex_unlock(&guard->lock);
    return is_ours;
}

const char *oc_guard_test(oc_guard *guard, void *memory, size_t bytes)
{
    pthread_mutex_lock(&guard->lock);
    const block *b = *link_to(guard, memory);
    bool is_ours = b && b->bytes == bytes;
    pthread_mutex_unlock(&guard->lock);
    if (!is_ours)
        return "this build of PyTorch does not allocate through the hook";

    uint8_t seen[MOST_TESTED_BYTES];
    oc_device_error error;
    if (bytes > sizeof seen || !guard->driver->read(seen, memory, bytes, &error))
        return "the driver cannot read PyTorch's memory";
    for (size_t i = 0; i < bytes; i++)
        if (seen[i] != (i < bytes / 2 ? 1 : guard->poison))
            return "the driver and PyTorch see different bytes";
    guard->driver->fill((uint8_t *)memory + bytes, 0, 1, &error);
    oc_overrun overrun = oc_guard_end(guard).overrun;
    return overrun.damaged_bytes == 1 && overrun.offset == (int64_t)bytes
               ? NULL
               : "a write into a red zone went unseen";
}
