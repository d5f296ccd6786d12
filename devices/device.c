#include "devices/device.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { CHECKED_WORDS = 4096, CHECKED_BYTE = 0x5a };

const oc_driver *oc_driver_find(const char *type)
{
    const oc_driver *const drivers[] = {&oc_cpu_driver, &oc_cuda_driver, &oc_level_zero_driver,
                                        NULL};
    for (const oc_driver *const *driver = drivers; *driver; driver++)
        if (strcmp((*driver)->type, type) == 0)
            return *driver;
    return NULL;
}

bool oc_device_fail(oc_device_error *error, oc_device_trouble trouble, const char *format, ...)
{
    static const char *const openings[] = {
        [OC_DEVICE_NO_DRIVER] = "no driver",       [OC_DEVICE_NO_DEVICE] = "no device",
        [OC_DEVICE_MISMATCH] = "version mismatch", [OC_DEVICE_NO_MEMORY] = "out of memory",
        [OC_DEVICE_ASSERTED] = "device assertion", [OC_DEVICE_FAULTED] = "device fault",
        [OC_DEVICE_FAILED] = "driver error",
    };
    error->trouble = trouble;
    size_t used = (size_t)snprintf(error->text, sizeof error->text, "%s: ", openings[trouble]);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text + used, sizeof error->text - used, format, arguments);
    va_end(arguments);
    return false;
}

bool oc_driver_bind(void *library, const char *name, void *function, oc_device_error *error)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address || oc_device_fail(error, OC_DEVICE_MISMATCH, "the driver lacks %s", name);
}

void oc_uuid_print(char text[37], const uint8_t bytes[16])
{
    for (int i = 0; i < 16; i++)
        text += sprintf(text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x", bytes[i]);
}

/* Word i must hold first + i * step. */
static bool holds(const oc_driver *driver, const void *memory, uint32_t first, uint32_t step,
                  const char *work, oc_device_error *error)
{
    uint32_t words[CHECKED_WORDS] = {0};
    if (!driver->read(words, memory, sizeof words, error))
        return false;
    for (uint32_t i = 0; i < CHECKED_WORDS; i++)
        if (words[i] != first + i * step)
            return oc_device_fail(error, OC_DEVICE_FAULTED, "%s left 0x%x in word %u, not 0x%x",
                                  work, words[i], i, first + i * step);
    return true;
}

bool oc_device_check(const oc_driver *driver, oc_device_error *error)
{
    void *memory;
    if (!driver->allocate(&memory, sizeof(uint32_t[CHECKED_WORDS]), error))
        return false;
    bool works = driver->fill(memory, CHECKED_BYTE, sizeof(uint32_t[CHECKED_WORDS]), error) &&
                 holds(driver, memory, CHECKED_BYTE * 0x01010101U, 0, "a fill and copy", error);
    if (works && driver->count_up)
        works = driver->count_up(memory, CHECKED_WORDS, error) &&
                holds(driver, memory, 1, 3, "a kernel", error);
    driver->release(memory);
    return works && driver->poll(error);
}
