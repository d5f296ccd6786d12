#include "devices/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { ALIGNMENT = 64 };

static bool start(int *count, oc_device_error *error)
{
    (void)error;
    *count = 1;
    return true;
}

static bool describe(int index, oc_device_info *info, oc_device_error *error)
{
    (void)index, (void)error;
    *info = (oc_device_info){.memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) *
                                             (uint64_t)sysconf(_SC_PAGESIZE)};
    struct utsname system;
    if (uname(&system) == 0) {
        snprintf(info->name, sizeof info->name, "%s", system.machine);
        snprintf(info->driver_version, sizeof info->driver_version, "Linux %s", system.release);
    }
    FILE *facts = fopen("/proc/cpuinfo", "re");
    if (!facts)
        return true;
    char line[512];
    while (fgets(line, sizeof line, facts) &&
           sscanf(line, "model name : %255[^\n]", info->name) < 1)
        continue;
    fclose(facts);
    return true;
}

static bool open_device(int index, oc_device_error *error)
{
    return index == 0 || oc_device_fail(error, OC_DEVICE_NO_DEVICE, "there is no cpu:%d", index);
}

static bool allocate(void **memory, size_t bytes, oc_device_error *error)
{
    return posix_memalign(memory, ALIGNMENT, bytes) == 0 ||
           oc_device_fail(error, OC_DEVICE_NO_MEMORY, "%zu bytes were refused", bytes);
}

static bool fill(void *memory, uint8_t byte, size_t bytes, oc_device_error *error)
{
    (void)error;
    memset(memory, byte, bytes);
    return true;
}

static bool read_memory(void *host, const void *memory, size_t bytes, oc_device_error *error)
{
    (void)error;
    memcpy(host, memory, bytes);
    return true;
}

/* A fault on the CPU ends the process, so none is ever pending. */
static bool poll_device(oc_device_error *error)
{
    (void)error;
    return true;
}

const oc_driver oc_cpu_driver = {"cpu",    start, describe, open_device, open_device,
                                 allocate, free,  fill,     read_memory, poll_device};
