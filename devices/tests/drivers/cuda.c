/* A libcuda.so.1 for tests, as strict as the real one about initialisation and contexts. */
#include "devices/cuda_api.h"
#include "devices/tests/drivers/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DECLARE(name, parameters) oc_cu_result name parameters;
OC_CUDA_FUNCTIONS(DECLARE)

enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    NOT_FOUND = 500,
};

static pid_t initialised_in;
static int first_visible, visible;
static struct CUctx_st {
    char unused;
} primary;
static struct CUmod_st {
    char unused;
} counting, foreign;
static _Thread_local struct CUctx_st *current;

#define NEED(condition, error)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return error;                                                                          \
    } while (0)
#define NEED_CONTEXT()                                                                             \
    NEED(current && !test_gpu_sticky_error, current ? test_gpu_sticky_error : INVALID_CONTEXT)

oc_cu_result cuInit(unsigned flags)
{
    NEED(!initialised_in, initialised_in == getpid() ? 0 : NOT_INITIALIZED);
    unsigned error = test_gpu_setting("TEST_GPU_INIT_ERROR", 0);
    NEED(!error, error);
    visible = (int)test_gpu_setting("TEST_GPU_COUNT", 2);
    const char *pin = getenv("CUDA_VISIBLE_DEVICES");
    NEED(visible > 0 && (!pin || *pin), NO_DEVICE);
    if (pin && strncmp(pin, "GPU-abababab-", 13) == 0) {
        first_visible = (int)strtol(pin + strlen(pin) - 2, NULL, 16);
        visible = 1;
    }
    initialised_in = getpid();
    return 0;
}

oc_cu_result cuGetErrorName(oc_cu_result error, const char **name)
{
    *name = error == INVALID_DEVICE ? "CUDA_ERROR_INVALID_DEVICE" : NULL;
    return *name ? 0 : INVALID_VALUE;
}

oc_cu_result cuDriverGetVersion(int *version)
{
    *version = 12040;
    return 0;
}

oc_cu_result cuDeviceGetCount(int *count)
{
    NEED(initialised_in == getpid(), NOT_INITIALIZED);
    *count = visible;
    return 0;
}

oc_cu_result cuDeviceGet(int *device, int index)
{
    NEED(index >= 0 && index < visible, INVALID_DEVICE);
    *device = first_visible + index;
    return 0;
}

oc_cu_result cuDeviceGetName(char *name, int length, int device)
{
    snprintf(name, (size_t)length, "Test GPU %d", device);
    return 0;
}

oc_cu_result cuDeviceGetUuid_v2(struct CUuuid_st *uuid, int device)
{
    test_gpu_uuid((uint8_t *)uuid, device);
    return 0;
}

oc_cu_result cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    *bytes = test_gpu_bytes();
    return 0;
}

oc_cu_result cuMemGetInfo_v2(size_t *unused, size_t *total)
{
    NEED_CONTEXT();
    *unused = (*total = test_gpu_bytes()) / 2;
    return 0;
}

oc_cu_result cuDevicePrimaryCtxRetain(struct CUctx_st **context, int device)
{
    NEED(test_gpu_take_context(), OUT_OF_MEMORY);
    *context = &primary;
    return 0;
}

oc_cu_result cuCtxSetCurrent(struct CUctx_st *context)
{
    current = context;
    return 0;
}

oc_cu_result cuCtxSynchronize(void)
{
    NEED_CONTEXT();
    return 0;
}

oc_cu_result cuMemAlloc_v2(oc_cu_address *address, size_t bytes)
{
    NEED_CONTEXT();
    NEED(bytes > 0, INVALID_VALUE);
    *address = (uintptr_t)test_gpu_allocate(bytes);
    return *address ? 0 : OUT_OF_MEMORY;
}

oc_cu_result cuMemFree_v2(oc_cu_address address)
{
    free((void *)(uintptr_t)address);
    return 0;
}

oc_cu_result cuMemsetD8_v2(oc_cu_address address, unsigned char byte, size_t bytes)
{
    NEED_CONTEXT();
    memset((void *)(uintptr_t)address, byte, bytes);
    return 0;
}

oc_cu_result cuMemcpyDtoH_v2(void *host, oc_cu_address address, size_t bytes)
{
    NEED_CONTEXT();
    test_gpu_copy(host, (void *)(uintptr_t)address, bytes);
    return 0;
}

oc_cu_result cuModuleLoadData(struct CUmod_st **module, const void *image)
{
    NEED_CONTEXT();
    *module = strstr(image, "count_up") ? &counting : &foreign;
    return 0;
}

oc_cu_result cuModuleGetFunction(struct CUfunc_st **kernel, struct CUmod_st *module,
                                 const char *name)
{
    *kernel = (struct CUfunc_st *)module;
    return module != &counting || strcmp(name, "count_up") == 0 ? 0 : NOT_FOUND;
}

oc_cu_result cuModuleUnload(struct CUmod_st *module)
{
    return 0;
}

/* Does what count_up would, one thread at a time. TEST_GPU_IDLE makes it do nothing, as any
 * other kernel does. */
oc_cu_result cuLaunchKernel(struct CUfunc_st *kernel, unsigned blocks, unsigned blocks_y,
                            unsigned blocks_z, unsigned threads, unsigned threads_y,
                            unsigned threads_z, unsigned shared_bytes, struct CUstream_st *stream,
                            void **arguments, void **extra)
{
    NEED_CONTEXT();
    NEED(kernel == (struct CUfunc_st *)&counting, 0);
    uint32_t *words = (uint32_t *)(uintptr_t) * (oc_cu_address *)arguments[0];
    uint32_t count = getenv("TEST_GPU_IDLE") ? 0 : *(uint32_t *)arguments[1];
    for (uint32_t i = 0; i < blocks * threads && i < count; i++)
        words[i] = 3 * i + 1;
    return 0;
}
