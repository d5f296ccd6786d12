/* One interface to the CPU, the CUDA driver API and Level Zero. It needs libc alone, since workers
 * load it. Drivers are loaded at run time, and a process uses at most one device of each. Only
 * workers and the helper program call a GPU driver: one that is initialised does not survive a
 * fork, and one that hangs must not take the harness with it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    OC_DEVICE_NO_DRIVER,
    OC_DEVICE_NO_DEVICE,
    OC_DEVICE_MISMATCH,
    OC_DEVICE_NO_MEMORY,
    OC_DEVICE_ASSERTED, /* a kernel refused its data; the process cannot use the device again */
    OC_DEVICE_FAULTED,  /* a kernel or the device went wrong, with the same consequence */
    OC_DEVICE_FAILED,
} oc_device_trouble;

typedef struct {
    oc_device_trouble trouble;
    char text[320]; /* opens with the trouble in words, such as "no driver: " */
} oc_device_error;

typedef struct {
    char name[256];
    char uuid[37]; /* empty for the CPU */
    uint64_t memory_bytes;
    char driver_version[72];
    char pin[96]; /* the VARIABLE=VALUE that leaves a process this device alone; may be empty */
} oc_device_info;

/* Every call that takes an error returns once its work on the device is done. */
typedef struct {
    const char *type;
    /* Loads the driver, and counts the devices as PyTorch numbers them. None is an error. */
    bool (*start)(int *count, oc_device_error *error);
    bool (*describe)(int index, oc_device_info *info, oc_device_error *error);
    /* Chooses the device of the calls below. */
    bool (*open)(int index, oc_device_error *error);
    /* The same, for memory that PyTorch shares. Comes before PyTorch first uses the device. */
    bool (*join)(int index, oc_device_error *error);
    bool (*allocate)(void **memory, size_t bytes, oc_device_error *error);
    void (*release)(void *memory);
    bool (*fill)(void *memory, uint8_t byte, size_t bytes, oc_device_error *error);
    bool (*read)(void *host, const void *memory, size_t bytes, oc_device_error *error);
    /* Fails if earlier work has. */
    bool (*poll)(oc_device_error *error);
    /* Optional: has a kernel store 3 * i + 1 in each 32-bit word i. */
    bool (*count_up)(void *memory, uint32_t words, oc_device_error *error);
    /* Optional: the memory that no process holds. */
    bool (*measure_free)(uint64_t *bytes, oc_device_error *error);
} oc_driver;

extern const oc_driver oc_cpu_driver, oc_cuda_driver, oc_level_zero_driver;

/* By "cpu", "cuda" or "xpu"; else NULL. */
const oc_driver *oc_driver_find(const char *type);
/* Whether the open device still stores, copies and computes. */
bool oc_device_check(const oc_driver *driver, oc_device_error *error);

/* For drivers. Sets the error and returns false. */
bool oc_device_fail(oc_device_error *error, oc_device_trouble trouble, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Looks `name` up in a dlopen handle, into the function pointer at `function`. */
bool oc_driver_bind(void *library, const char *name, void *function, oc_device_error *error);
void oc_uuid_print(char text[37], const uint8_t bytes[16]);
