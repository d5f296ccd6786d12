#include "devices/device.h"
#include "devices/level_zero_api.h"
#include "devices/selection.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DRIVERS = 16, MOST_DEVICES = 64, MOST_MEMORIES = 8, ALIGNMENT = 512 };

#define DECLARE(name, parameters) oc_ze_result(*name) parameters;
static struct {
    OC_ZE_FUNCTIONS(DECLARE)
    OC_ZE_TRACING_FUNCTIONS(DECLARE)
} ze;

typedef struct {
    oc_ze_driver driver;
    oc_ze_device device;
    int position; /* among all the devices of its driver */
} gpu;

static void *loader;
static gpu gpus[MOST_DEVICES], *chosen;
static int gpu_count;
static oc_ze_context context;
static oc_ze_list commands; /* once it is made, `context` is settled */

static bool succeeded(oc_ze_result result, const char *call, oc_device_error *error)
{
#define ROW(name, code, trouble) {code, OC_DEVICE_##trouble, "ZE_RESULT_ERROR_" #name},
    static const struct {
        oc_ze_result result;
        oc_device_trouble trouble;
        const char *name;
    } known[] = {OC_ZE_ERRORS(ROW)};
    if (result == 0)
        return true;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].result == result)
            return oc_device_fail(error, known[i].trouble, "%s gave %s (0x%x)", call, known[i].name,
                                  result);
    return oc_device_fail(error, OC_DEVICE_FAILED, "%s gave 0x%x", call, result);
}

#define CALL(name, ...) succeeded(ze.name(__VA_ARGS__), #name, error)
#define BIND(name, parameters) oc_driver_bind(loader, #name, &ze.name, error) &&

/* Newer loaders have zeInitDrivers, which still fails over an older driver. */
static bool list_drivers(oc_ze_driver *drivers, uint32_t *count, oc_device_error *error)
{
    oc_ze_result (*init_drivers)(uint32_t *, oc_ze_driver *, oc_ze_description *);
    oc_ze_description gpus_only = {OC_ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC, .flags = 1};
    *count = 0;
    if (oc_driver_bind(loader, "zeInitDrivers", &init_drivers, error) &&
        init_drivers(count, NULL, &gpus_only) == 0 && *count > 0 && *count <= MOST_DRIVERS &&
        init_drivers(count, drivers, &gpus_only) == 0)
        return true;
    *count = 0;
    if (!CALL(zeInit, OC_ZE_INIT_FLAG_GPU_ONLY) || !CALL(zeDriverGet, count, NULL))
        return false;
    *count = *count < MOST_DRIVERS ? *count : MOST_DRIVERS;
    return CALL(zeDriverGet, count, drivers);
}

static bool read_properties(oc_ze_device device, oc_ze_device_properties *properties,
                            oc_device_error *error)
{
    *properties = (oc_ze_device_properties){OC_ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    return CALL(zeDeviceGetProperties, device, (void *)properties);
}

static bool list_gpus(oc_ze_driver driver, bool integrated, oc_device_error *error)
{
    oc_ze_device devices[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    if (!CALL(zeDeviceGet, driver, &count, devices))
        return false;
    for (int i = 0; i < (int)count; i++) {
        oc_ze_device_properties properties;
        bool is_shown;
        if (!read_properties(devices[i], &properties, error) ||
            !oc_selector_shows(getenv("ONEAPI_DEVICE_SELECTOR"), i, &is_shown, error))
            return false;
        if (is_shown && properties.type == OC_ZE_DEVICE_TYPE_GPU &&
            !(properties.flags & OC_ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) == !integrated)
            gpus[gpu_count++] = (gpu){driver, devices[i], i};
    }
    return true;
}

/* PyTorch counts the discrete GPUs of the first driver that has one, else the integrated ones. */
static bool start(int *count, oc_device_error *error)
{
    if (!(loader = dlopen("libze_loader.so.1", RTLD_NOW)))
        return oc_device_fail(error, OC_DEVICE_NO_DRIVER, "%s", dlerror());
    oc_ze_driver drivers[MOST_DRIVERS];
    uint32_t driver_count;
    if (!(OC_ZE_FUNCTIONS(BIND) list_drivers(drivers, &driver_count, error)))
        return false;
    gpu_count = 0;
    for (int integrated = 0; integrated <= 1; integrated++)
        for (uint32_t i = 0; i < driver_count && gpu_count == 0; i++)
            if (!list_gpus(drivers[i], integrated, error))
                return false;
    *count = gpu_count;
    return gpu_count > 0 || oc_device_fail(error, OC_DEVICE_NO_DEVICE, "Level Zero lists no GPU");
}

static bool exists(int index, oc_device_error *error)
{
    return (index >= 0 && index < gpu_count) ||
           oc_device_fail(error, OC_DEVICE_NO_DEVICE, "there is no xpu:%d", index);
}

static bool describe(int index, oc_device_info *info, oc_device_error *error)
{
    oc_ze_driver_properties driver = {OC_ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    oc_ze_device_properties device;
    oc_ze_memory_properties memories[MOST_MEMORIES];
    uint32_t count = MOST_MEMORIES;
    for (uint32_t i = 0; i < count; i++)
        memories[i] = (oc_ze_memory_properties){OC_ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    if (!exists(index, error) || !read_properties(gpus[index].device, &device, error) ||
        !CALL(zeDriverGetProperties, gpus[index].driver, (void *)&driver) ||
        !CALL(zeDeviceGetMemoryProperties, gpus[index].device, &count, (void *)memories))
        return false;
    *info = (oc_device_info){0};
    memcpy(info->name, device.name, sizeof info->name - 1);
    oc_uuid_print(info->uuid, device.uuid);
    for (uint32_t i = 0; i < count; i++)
        info->memory_bytes += memories[i].totalSize;
    snprintf(info->driver_version, sizeof info->driver_version, "Level Zero %u.%u.%u",
             driver.driverVersion >> 24, driver.driverVersion >> 16 & 0xff,
             driver.driverVersion & 0xffff);
    char entry[32];
    oc_affinity_entry(getenv("ZE_AFFINITY_MASK"), gpus[index].position, entry, sizeof entry);
    snprintf(info->pin, sizeof info->pin, "ZE_AFFINITY_MASK=%s", entry);
    return true;
}

static bool open_device(int index, oc_device_error *error)
{
    if (!exists(index, error))
        return false;
    chosen = &gpus[index];
    oc_ze_description description = {OC_ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    return CALL(zeContextCreate, chosen->driver, (void *)&description, &context);
}

static void note_creation(struct _ze_context_create_params_t *call, oc_ze_result result,
                          void *tracer_data, void **call_data)
{
    (void)tracer_data, (void)call_data;
    if (result == 0 && !commands)
        context = **((oc_ze_creation_call *)call)->pphContext;
}

static void note_allocation(struct _ze_mem_alloc_device_params_t *call, oc_ze_result result,
                            void *tracer_data, void **call_data)
{
    (void)tracer_data, (void)call_data;
    if (result == 0 && !commands)
        context = *((oc_ze_allocation_call *)call)->phContext;
}

/* Memory belongs to a context, and SYCL shows its own only to C++. So the loader's tracing layer,
 * which ZE_ENABLE_TRACING_LAYER=1 turns on, reports the last one that was made or allocated in. */
static bool join(int index, oc_device_error *error)
{
    if (!exists(index, error))
        return false;
    chosen = &gpus[index];
    oc_ze_tracer tracer;
    oc_ze_tracer_description description = {OC_ZEL_STRUCTURE_TYPE_TRACER_DESC, NULL, &context};
    return OC_ZE_TRACING_FUNCTIONS(BIND) CALL(zelTracerCreate, (void *)&description, &tracer) &&
           CALL(zelTracerContextCreateRegisterCallback, tracer, OC_ZEL_REGISTER_EPILOGUE,
                note_creation) &&
           CALL(zelTracerMemAllocDeviceRegisterCallback, tracer, OC_ZEL_REGISTER_EPILOGUE,
                note_allocation) &&
           CALL(zelTracerSetEnabled, tracer, true);
}

static bool enter(oc_device_error *error)
{
    if (!context)
        return oc_device_fail(error, OC_DEVICE_FAILED, "PyTorch's context was never seen");
    oc_ze_queue_description description = {OC_ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                           .mode = OC_ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
    return commands || CALL(zeCommandListCreateImmediate, context, chosen->device,
                            (void *)&description, &commands);
}

static bool allocate(void **memory, size_t bytes, oc_device_error *error)
{
    oc_ze_description description = {OC_ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    return enter(error) && CALL(zeMemAllocDevice, context, (void *)&description, bytes, ALIGNMENT,
                                chosen->device, memory);
}

static void release(void *memory)
{
    ze.zeMemFree(context, memory);
}

static bool fill(void *memory, uint8_t byte, size_t bytes, oc_device_error *error)
{
    return enter(error) &&
           CALL(zeCommandListAppendMemoryFill, commands, memory, &byte, 1, bytes, NULL, 0, NULL);
}

static bool read_memory(void *host, const void *memory, size_t bytes, oc_device_error *error)
{
    return enter(error) &&
           CALL(zeCommandListAppendMemoryCopy, commands, host, memory, bytes, NULL, 0, NULL);
}

static bool poll_device(oc_device_error *error)
{
    return CALL(zeDeviceGetStatus, chosen->device);
}

const oc_driver oc_level_zero_driver = {"xpu",    start,   describe, open_device, join,
                                        allocate, release, fill,     read_memory, poll_device};
