/* The process in which the harness calls a driver. It exits with 1 and one line on failure.
 *
 *   device-helper list TYPE         a line for each device: name, UUID, bytes, driver, pin
 *   device-helper check TYPE INDEX  tries the device out
 *   device-helper free TYPE INDEX   the bytes that are free, or all where the driver cannot tell
 */
#include "devices/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool list(const oc_driver *driver, int count, oc_device_error *error)
{
    for (int i = 0; i < count; i++) {
        oc_device_info info;
        if (!driver->describe(i, &info, error))
            return false;
        for (char *separator; (separator = strpbrk(info.name, "\t\n"));)
            *separator = ' ';
        printf("%s\t%s\t%" PRIu64 "\t%s\t%s\n", info.name, info.uuid, info.memory_bytes,
               info.driver_version, info.pin);
    }
    return true;
}

static bool check(const oc_driver *driver, int index, oc_device_error *error)
{
    /* Other processes may hold all the memory, which says nothing against the device. */
    return (driver->open(index, error) && oc_device_check(driver, error)) ||
           error->trouble == OC_DEVICE_NO_MEMORY;
}

static bool print_free(const oc_driver *driver, int index, oc_device_error *error)
{
    oc_device_info info;
    if (!driver->describe(index, &info, error) ||
        (driver->measure_free &&
         !(driver->open(index, error) && driver->measure_free(&info.memory_bytes, error))))
        return false;
    printf("%" PRIu64 "\n", info.memory_bytes);
    return true;
}

int main(int argc, char **argv)
{
    bool lists = argc == 3 && strcmp(argv[1], "list") == 0;
    bool checks = argc == 4 && strcmp(argv[1], "check") == 0;
    bool measures = argc == 4 && strcmp(argv[1], "free") == 0;
    const oc_driver *driver = lists || checks || measures ? oc_driver_find(argv[2]) : NULL;
    if (!driver) {
        fputs("usage: device-helper list TYPE | check TYPE INDEX | free TYPE INDEX\n", stderr);
        return 2;
    }
    oc_device_error error;
    int count;
    if (driver->start(&count, &error) &&
        (lists ? list(driver, count, &error)
               : (checks ? check : print_free)(driver, (int)strtol(argv[3], NULL, 10), &error)))
        return 0;
    puts(error.text);
    return 1;
}
