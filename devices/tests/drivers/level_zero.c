/* A driver for the real Level Zero loader. Its first device is integrated and the rest are not.
 * Memory can be used only in the context that allocated it. */
#include "devices/tests/drivers/gpu.h"

#include <level_zero/ze_ddi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 64 };

static struct _ze_driver_handle_t {
    char unused;
} the_driver;
static struct _ze_device_handle_t {
    char unused;
} devices[MOST];
static struct _ze_context_handle_t {
    struct {
        char *start;
        size_t bytes;
    } blocks[MOST];
} contexts[MOST];
static int context_count;

static ze_result_t init(ze_init_flags_t flags)
{
    return test_gpu_setting("TEST_GPU_INIT_ERROR", 0);
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
    *count = 1;
    if (drivers)
        *drivers = &the_driver;
    return 0;
}

static ze_result_t describe_driver(ze_driver_handle_t driver, ze_driver_properties_t *properties)
{
    properties->driverVersion = 0x01030007;
    return 0;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count,
                               ze_device_handle_t *handles)
{
    /* A mask picks devices by their digits, and does not reorder them. */
    const char *mask = getenv("ZE_AFFINITY_MASK");
    *count = 0;
    for (unsigned i = 0; i < (mask ? 10 : test_gpu_setting("TEST_GPU_COUNT", 2)); i++) {
        if (mask && !strchr(mask, (int)('0' + i)))
            continue;
        if (handles)
            handles[*count] = &devices[i];
        ++*count;
    }
    return 0;
}

static ze_result_t describe_device(ze_device_handle_t device, ze_device_properties_t *properties)
{
    if (properties->stype != ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    int number = (int)(device - devices);
    properties->type = ZE_DEVICE_TYPE_GPU;
    properties->flags = number == 0 ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0;
    test_gpu_uuid(properties->uuid.id, number);
    snprintf(properties->name, sizeof properties->name, "Test GPU %d", number);
    return 0;
}

static ze_result_t describe_memory(ze_device_handle_t device, uint32_t *count,
                                   ze_device_memory_properties_t *properties)
{
    *count = 2;
    if (properties)
        properties[0].totalSize = properties[1].totalSize = TEST_GPU_BYTES / 2;
    return 0;
}

static ze_result_t get_status(ze_device_handle_t device)
{
    return test_gpu_sticky_error;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *description,
                                  ze_context_handle_t *context)
{
    *context = &contexts[context_count++];
    return 0;
}

/* A command list is its context. */
static ze_result_t create_list(ze_context_handle_t context, ze_device_handle_t device,
                               const ze_command_queue_desc_t *description,
                               ze_command_list_handle_t *list)
{
    *list = (ze_command_list_handle_t)context;
    return description->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS
               ? 0
               : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static ze_result_t allocate(ze_context_handle_t context,
                            const ze_device_mem_alloc_desc_t *description, size_t bytes,
                            size_t alignment, ze_device_handle_t device, void **memory)
{
    for (int i = 0; i < MOST; i++)
        if (!context->blocks[i].start && (*memory = test_gpu_allocate(bytes))) {
            context->blocks[i].start = *memory;
            context->blocks[i].bytes = bytes;
            return 0;
        }
    return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

static ze_result_t release(ze_context_handle_t context, void *memory)
{
    for (int i = 0; i < MOST; i++)
        if (context->blocks[i].start == memory)
            context->blocks[i].start = NULL;
    free(memory);
    return 0;
}

static ze_result_t check_access(ze_command_list_handle_t list, const char *memory, size_t bytes)
{
    ze_context_handle_t context = (ze_context_handle_t)list;
    for (int i = 0; i < MOST; i++) {
        const char *start = context->blocks[i].start;
        if (start && memory >= start && memory + bytes <= start + context->blocks[i].bytes)
            return test_gpu_sticky_error;
    }
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t fill(ze_command_list_handle_t list, void *memory, const void *pattern,
                        size_t pattern_bytes, size_t bytes, ze_event_handle_t signalled,
                        uint32_t count, ze_event_handle_t *awaited)
{
    ze_result_t result = check_access(list, memory, bytes);
    for (size_t i = 0; result == 0 && i < bytes; i++)
        ((char *)memory)[i] = ((const char *)pattern)[i % pattern_bytes];
    return result;
}

static ze_result_t copy(ze_command_list_handle_t list, void *to, const void *from, size_t bytes,
                        ze_event_handle_t signalled, uint32_t count, ze_event_handle_t *awaited)
{
    ze_result_t result = check_access(list, from, bytes);
    if (result == 0)
        test_gpu_copy(to, from, bytes);
    return result;
}

#define TABLE(name, type, ...)                                                                     \
    ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t version, type *table)                  \
    {                                                                                              \
        *table = (type){__VA_ARGS__};                                                              \
        return 0;                                                                                  \
    }

/* The loader wants every table, though it may be empty. The label avoids the header's prototype. */
#define EMPTY(name)                                                                                \
    ze_result_t empty_##name(ze_api_version_t, void *) __asm__(#name "ProcAddrTable");             \
    ze_result_t empty_##name(ze_api_version_t version, void *table)                                \
    {                                                                                              \
        return 0;                                                                                  \
    }

/* clang-format off */
TABLE(Global, ze_global_dditable_t, .pfnInit = init)
TABLE(Driver, ze_driver_dditable_t, .pfnGet = get_drivers, .pfnGetProperties = describe_driver)
TABLE(Device, ze_device_dditable_t, .pfnGet = get_devices, .pfnGetProperties = describe_device,
      .pfnGetMemoryProperties = describe_memory, .pfnGetStatus = get_status)
TABLE(Context, ze_context_dditable_t, .pfnCreate = create_context)
TABLE(CommandList, ze_command_list_dditable_t, .pfnCreateImmediate = create_list,
      .pfnAppendMemoryFill = fill, .pfnAppendMemoryCopy = copy)
TABLE(Mem, ze_mem_dditable_t, .pfnAllocDevice = allocate, .pfnFree = release)
EMPTY(zeGetCommandQueue) EMPTY(zeGetDeviceExp) EMPTY(zeGetEventExp) EMPTY(zeGetEventPool)
EMPTY(zeGetEvent) EMPTY(zeGetFabricEdgeExp) EMPTY(zeGetFabricVertexExp) EMPTY(zeGetFence)
EMPTY(zeGetImageExp) EMPTY(zeGetImage) EMPTY(zeGetKernelExp) EMPTY(zeGetKernel)
EMPTY(zeGetModuleBuildLog) EMPTY(zeGetModule) EMPTY(zeGetPhysicalMem) EMPTY(zeGetSampler)
EMPTY(zeGetVirtualMem) EMPTY(zesGetDevice) EMPTY(zesGetDiagnostics) EMPTY(zesGetDriver)
EMPTY(zesGetEngine) EMPTY(zesGetFabricPort) EMPTY(zesGetFan) EMPTY(zesGetFirmware)
EMPTY(zesGetFrequency) EMPTY(zesGetLed) EMPTY(zesGetMemory) EMPTY(zesGetPerformanceFactor)
EMPTY(zesGetPower) EMPTY(zesGetPsu) EMPTY(zesGetRas) EMPTY(zesGetScheduler) EMPTY(zesGetStandby)
EMPTY(zesGetTemperature) EMPTY(zetGetCommandList) EMPTY(zetGetContext) EMPTY(zetGetDebug)
EMPTY(zetGetDevice) EMPTY(zetGetKernel) EMPTY(zetGetMetricGroupExp) EMPTY(zetGetMetricGroup)
EMPTY(zetGetMetric) EMPTY(zetGetMetricQueryPool) EMPTY(zetGetMetricQuery)
EMPTY(zetGetMetricStreamer) EMPTY(zetGetModule) EMPTY(zetGetTracerExp)
    /* clang-format on */
