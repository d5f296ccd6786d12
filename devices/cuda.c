#include "devices/cuda_api.h"
#include "devices/device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { THREADS_PER_BLOCK = 128 };

#define DECLARE(name, parameters) oc_cu_result(*name) parameters;
static struct {
    OC_CUDA_FUNCTIONS(DECLARE)
} cuda;

static struct CUctx_st *context;

static bool succeeded(oc_cu_result result, const char *call, oc_device_error *error)
{
#define ROW(name, code, trouble) {code, OC_DEVICE_##trouble, "CUDA_ERROR_" #name},
    static const struct {
        oc_cu_result result;
        oc_device_trouble trouble;
        const char *name;
    } known[] = {OC_CUDA_ERRORS(ROW)};
    if (result == 0)
        return true;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].result == result)
            return oc_device_fail(error, known[i].trouble, "%s gave %s (%u)", call, known[i].name,
                                  result);
    const char *name = NULL;
    cuda.cuGetErrorName(result, &name);
    return oc_device_fail(error, OC_DEVICE_FAILED, "%s gave %s (%u)", call,
                          name ? name : "an unknown error", result);
}

#define CALL(name, ...) succeeded(cuda.name(__VA_ARGS__), #name, error)

static bool start(int *count, oc_device_error *error)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return oc_device_fail(error, OC_DEVICE_NO_DRIVER, "%s", dlerror());
#define BIND(name, parameters) oc_driver_bind(library, #name, &cuda.name, error) &&
    return OC_CUDA_FUNCTIONS(BIND) CALL(cuInit, 0) && CALL(cuDeviceGetCount, count) &&
           (*count > 0 || oc_device_fail(error, OC_DEVICE_NO_DEVICE, "the CUDA driver lists none"));
}

static bool describe(int index, oc_device_info *info, oc_device_error *error)
{
    int device, version;
    size_t bytes;
    uint8_t uuid[16];
    *info = (oc_device_info){0};
    if (!CALL(cuDeviceGet, &device, index) || !CALL(cuDriverGetVersion, &version) ||
        !CALL(cuDeviceGetName, info->name, (int)sizeof info->name - 1, device) ||
        !CALL(cuDeviceGetUuid_v2, (struct CUuuid_st *)uuid, device) ||
        !CALL(cuDeviceTotalMem_v2, &bytes, device))
        return false;
    info->memory_bytes = bytes;
    oc_uuid_print(info->uuid, uuid);
    snprintf(info->driver_version, sizeof info->driver_version, "CUDA %d.%d", version / 1000,
             version % 1000 / 10);
    snprintf(info->pin, sizeof info->pin, "CUDA_VISIBLE_DEVICES=%s-%s",
             strstr(info->name, " MIG ") ? "MIG" : "GPU", info->uuid);
    return true;
}

/* PyTorch uses the primary context too. */
static bool open_device(int index, oc_device_error *error)
{
    int device;
    return CALL(cuDeviceGet, &device, index) && CALL(cuDevicePrimaryCtxRetain, &context, device);
}

/* A context is current in one thread, and autograd allocates in others. */
static bool enter(oc_device_error *error)
{
    return CALL(cuCtxSetCurrent, context);
}

static bool poll_device(oc_device_error *error)
{
    return enter(error) && succeeded(cuda.cuCtxSynchronize(), "cuCtxSynchronize", error);
}

static bool allocate(void **memory, size_t bytes, oc_device_error *error)
{
    oc_cu_address address;
    if (!enter(error) || !CALL(cuMemAlloc_v2, &address, bytes))
        return false;
    *memory = (void *)(uintptr_t)address;
    return true;
}

static void release(void *memory)
{
    if (enter(&(oc_device_error){0}))
        cuda.cuMemFree_v2((uintptr_t)memory);
}

static bool fill(void *memory, uint8_t byte, size_t bytes, oc_device_error *error)
{
    return enter(error) && CALL(cuMemsetD8_v2, (uintptr_t)memory, byte, bytes) &&
           poll_device(error);
}

static bool read_memory(void *host, const void *memory, size_t bytes, oc_device_error *error)
{
    return enter(error) && CALL(cuMemcpyDtoH_v2, host, (uintptr_t)memory, bytes);
}

static bool count_up(void *memory, uint32_t words, oc_device_error *error)
{
    struct CUmod_st *module;
    struct CUfunc_st *kernel;
    if (!enter(error) || !CALL(cuModuleLoadData, &module, OC_CUDA_COUNT_UP_PTX))
        return false;
    oc_cu_address address = (uintptr_t)memory;
    void *arguments[] = {&address, &words};
    bool ran = CALL(cuModuleGetFunction, &kernel, module, "count_up") &&
               CALL(cuLaunchKernel, kernel, words / THREADS_PER_BLOCK + 1, 1, 1, THREADS_PER_BLOCK,
                    1, 1, 0, NULL, arguments, NULL) &&
               poll_device(error);
    cuda.cuModuleUnload(module);
    return ran;
}

static bool measure_free(uint64_t *bytes, oc_device_error *error)
{
    size_t unused, total;
    if (!enter(error) || !CALL(cuMemGetInfo_v2, &unused, &total))
        return false;
    *bytes = unused;
    return true;
}

const oc_driver oc_cuda_driver = {"cuda",      start,       describe, open_device,
                                  open_device, allocate,    release,  fill,
                                  read_memory, poll_device, count_up, measure_free};
