/* What the library in each worker exports: allocators for PyTorch, and calls for the probe's
 * devices.py. A returned text is static, and NULL means success. */
#pragma once

#include <stddef.h>

#pragma GCC visibility push(default)

/* These take the place of PyTorch's own if the library is loaded globally before it. */
void *oc_hook_alloc_cpu(size_t bytes) __asm__("_ZN3c109alloc_cpuEm");
void oc_hook_free_cpu(void *memory) __asm__("_ZN3c108free_cpuEPv");

/* For CUDAPluggableAllocator and XPUPluggableAllocator. */
void *oc_hook_allocate(size_t bytes, int index, void *stream);
void oc_hook_free(void *memory, size_t bytes, int index, void *stream);

/* Starts the driver on the one device that the process is pinned to, and writes its UUID. */
const char *oc_hook_attach(const char *type, char uuid[37]);
const char *oc_hook_read(void *host, const void *memory, size_t bytes);

void oc_hook_begin(int poison);
/* What happened since: a JSON object with "overrun", "exhausted" or "fault", or NULL for nothing.
 */
const char *oc_hook_end(void);
/* See oc_guard_test. */
const char *oc_hook_test(int is_on_device, void *memory, size_t bytes);

#pragma GCC visibility pop
