#include "devices/programs/hooks.h"

#include "devices/guard.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static oc_driver host_driver;
static oc_guard host = {&host_driver}, device = {.is_asynchronous = true};
static oc_device_error failure;

static void *(*torch_allocate)(size_t);

/* PyTorch's own function throws what its callers expect when memory runs out. */
static bool allocate_on_host(void **memory, size_t bytes, oc_device_error *error)
{
    (void)error;
    return (*memory = torch_allocate(bytes)) != NULL;
}

static void find_torch_allocator(void)
{
    host_driver = oc_cpu_driver;
    void *c10 = dlopen("libc10.so", RTLD_NOW | RTLD_NOLOAD);
    oc_device_error error;
    void (*torch_free)(void *);
    if (c10 && oc_driver_bind(c10, "_ZN3c109alloc_cpuEm", &torch_allocate, &error) &&
        oc_driver_bind(c10, "_ZN3c108free_cpuEPv", &torch_free, &error)) {
        host_driver.allocate = allocate_on_host;
        host_driver.release = torch_free;
    }
}

static oc_guard *host_guard(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_torch_allocator);
    return &host;
}

void *oc_hook_alloc_cpu(size_t bytes)
{
    return oc_guard_allocate(host_guard(), bytes);
}

void oc_hook_free_cpu(void *memory)
{
    if (memory && !oc_guard_release(host_guard(), memory))
        host_driver.release(memory);
}

void *oc_hook_allocate(size_t bytes, int index, void *stream)
{
    (void)index, (void)stream;
    return oc_guard_allocate(&device, bytes);
}

void oc_hook_free(void *memory, size_t bytes, int index, void *stream)
{
    (void)bytes, (void)index, (void)stream;
    oc_guard_release(&device, memory);
}

const char *oc_hook_attach(const char *type, char uuid[37])
{
    const oc_driver *driver = oc_driver_find(type);
    oc_device_info info;
    int count;
    if (!driver)
        return "unknown device type";
    if (!driver->start(&count, &failure) || !driver->describe(0, &info, &failure))
        return failure.text;
    memcpy(uuid, info.uuid, sizeof info.uuid);
    device.driver = driver;
    return driver->join(0, &failure) ? NULL : failure.text;
}

const char *oc_hook_read(void *host_memory, const void *memory, size_t bytes)
{
    pthread_mutex_lock(&device.lock);
    bool was_read = device.driver->read(host_memory, memory, bytes, &failure);
    pthread_mutex_unlock(&device.lock);
    return was_read ? NULL : failure.text;
}

void oc_hook_begin(int poison)
{
    oc_guard_begin(&host, (uint8_t)poison);
    oc_guard_begin(&device, (uint8_t)poison);
}

const char *oc_hook_end(void)
{
    static char facts[1024];
    bool has_fault = device.driver && !device.driver->poll(&failure);
    oc_guard_report on_host = oc_guard_end(&host);
    oc_guard_report on_device = device.driver ? oc_guard_end(&device) : (oc_guard_report){0};
    oc_overrun overrun = on_device.overrun.damaged_bytes ? on_device.overrun : on_host.overrun;
    char *end = facts;
    if (overrun.damaged_bytes)
        end += sprintf(end, ",\"overrun\":{\"size\":%zu,\"offset\":%" PRId64 ",\"bytes\":%zu}",
                       overrun.block_bytes, overrun.offset, overrun.damaged_bytes);
    if (on_host.was_exhausted || on_device.was_exhausted)
        end += sprintf(end, ",\"exhausted\":true");
    /* The text is made of the names of functions and errors, so it needs no escapes. */
    if (has_fault)
        end += sprintf(end, ",\"fault\":{\"text\":\"%s\",\"is_assertion\":%s}", failure.text,
                       failure.trouble == OC_DEVICE_ASSERTED ? "true" : "false");
    if (end == facts)
        return NULL;
    facts[0] = '{';
    strcpy(end, "}");
    return facts;
}

const char *oc_hook_test(int is_on_device, void *memory, size_t bytes)
{
    return oc_guard_test(is_on_device ? &device : &host, memory, bytes);
}
