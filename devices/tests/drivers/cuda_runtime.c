/* With cuda.c, one library that stands in for the CUDA runtime, NVML and the rest of the driver, so
 * that a real CUDA build of PyTorch starts. Memory is the host's, and kernels do nothing.
 * harness/tests/stand_in_cuda.py builds it against the headers that the wheels bring. */
#include "devices/cuda_api.h"
#include "devices/tests/drivers/gpu.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<driver_types.h>)
#include <driver_types.h>

/* The runtime's own declarations would not fit functions that ignore their arguments. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define DECLARE(name, parameters) oc_cu_result name parameters;
OC_CUDA_FUNCTIONS(DECLARE)

#define SUCCEEDS(name)                                                                             \
    int name(void)                                                                                 \
    {                                                                                              \
        return 0;                                                                                  \
    }
#define GIVES(name, type, value)                                                                   \
    int name(type *result)                                                                         \
    {                                                                                              \
        *result = value;                                                                           \
        return 0;                                                                                  \
    }
#define FOR_EACH_8(F, a, b, c, d, e, f, g, h) F(a) F(b) F(c) F(d) F(e) F(f) F(g) F(h)
#define GIVES_HANDLE(name) GIVES(name, void *, &handle)

enum { MAJOR = 9, THREADS = 1024, SHARED_BYTES = 227 << 10, PROCESSORS = 16 };
static char handle;

FOR_EACH_8(SUCCEEDS, __cudaGetKernel, __cudaLaunchKernel, __cudaPopCallConfiguration,
           __cudaPushCallConfiguration, cudaLaunchKernel, cudaLaunchKernelExC, cudaFuncSetAttribute,
           cudaKernelSetAttributeForDevice)
FOR_EACH_8(SUCCEEDS, cudaEventRecord, cudaEventRecordWithFlags, cudaEventQuery, cudaEventDestroy,
           cudaEventSynchronize, cudaStreamWaitEvent, cudaStreamQuery,
           cudaThreadExchangeStreamCaptureMode)
FOR_EACH_8(SUCCEEDS, cuFuncSetAttribute, cuFuncSetCacheConfig, cuLaunchKernelEx, cuCtxSetLimit,
           cuCtxGetLimit, cudaGetLastError, cudaPeekAtLastError, nvmlInit)
FOR_EACH_8(GIVES_HANDLE, cudaEventCreate, cudaEventCreateWithFlags, cudaStreamCreate,
           cudaStreamCreateWithFlags, cudaStreamCreateWithPriority, cuModuleLoad, cuLinkCreate,
           cudaGetSymbolAddress)
GIVES(cudaEventElapsedTime, float, 1)
GIVES(cudaGetDevice, int, 0)
GIVES(cuCtxGetDevice, int, 0)
GIVES(cudaDriverGetVersion, int, 13020)
GIVES(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int, 1)
GIVES(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int, 1)
GIVES(cuOccupancyMaxActiveBlocksPerMultiprocessor, int, 1)
GIVES(cuFuncGetAttribute, int, THREADS)
GIVES(nvmlDeviceGetCount_v2, int, (int)test_gpu_setting("TEST_GPU_COUNT", 2))
GIVES(cudaFuncGetAttributes, struct cudaFuncAttributes,
      ((struct cudaFuncAttributes){.maxThreadsPerBlock = THREADS,
                                   .ptxVersion = 10 * MAJOR,
                                   .binaryVersion = 10 * MAJOR,
                                   .numRegs = 32}))

/* As in the real runtime, the first call starts the driver and makes a context current. */
static int enter(void)
{
    struct CUctx_st *context;
    oc_cu_result error = cuInit(0);
    error = error ? error : cuDevicePrimaryCtxRetain(&context, 0);
    return (int)(error ? error : cuCtxSetCurrent(context));
}

int cudaGetDeviceCount(int *count)
{
    oc_cu_result error = cuInit(0);
    return (int)(error ? error : cuDeviceGetCount(count));
}

int cudaSetDevice(void)
{
    return enter();
}

int cudaDeviceSynchronize(void)
{
    int error = enter();
    return error ? error : (int)cuCtxSynchronize();
}
int cudaStreamSynchronize(void) __attribute__((alias("cudaDeviceSynchronize")));

int cudaGetDeviceProperties(struct cudaDeviceProp *properties, int index)
{
    int device, error = enter();
    *properties = (struct cudaDeviceProp){.major = MAJOR,
                                          .warpSize = 32,
                                          .multiProcessorCount = PROCESSORS,
                                          .maxThreadsPerBlock = THREADS,
                                          .maxThreadsPerMultiProcessor = 2 * THREADS,
                                          .maxThreadsDim = {THREADS, THREADS, 64},
                                          .maxGridSize = {INT32_MAX, 65535, 65535},
                                          .sharedMemPerBlock = 48 << 10,
                                          .sharedMemPerBlockOptin = SHARED_BYTES,
                                          .sharedMemPerMultiprocessor = SHARED_BYTES,
                                          .regsPerBlock = 1 << 16,
                                          .regsPerMultiprocessor = 1 << 16,
                                          .l2CacheSize = 50 << 20,
                                          .maxBlocksPerMultiProcessor = 32};
    if (error || (error = (int)cuDeviceGet(&device, index)))
        return error;
    cuDeviceGetName(properties->name, sizeof properties->name, device);
    cuDeviceGetUuid_v2(&properties->uuid, device);
    return (int)cuDeviceTotalMem_v2(&properties->totalGlobalMem, device);
}

int cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute)
{
    static const int known[cudaDevAttrMax] = {
        [cudaDevAttrComputeCapabilityMajor] = MAJOR,
        [cudaDevAttrWarpSize] = 32,
        [cudaDevAttrMultiProcessorCount] = PROCESSORS,
        [cudaDevAttrMaxThreadsPerBlock] = THREADS,
        [cudaDevAttrMaxGridDimX] = INT32_MAX,
        [cudaDevAttrMaxSharedMemoryPerBlock] = 48 << 10,
        [cudaDevAttrMaxSharedMemoryPerBlockOptin] = SHARED_BYTES,
        [cudaDevAttrMaxSharedMemoryPerMultiprocessor] = SHARED_BYTES,
        [cudaDevAttrMaxRegistersPerBlock] = 1 << 16,
        [cudaDevAttrClockRate] = 1 << 20,
        [cudaDevAttrMemoryClockRate] = 1 << 20,
        [cudaDevAttrGlobalMemoryBusWidth] = 4096};
    *value = attribute < cudaDevAttrMax ? known[attribute] : 0;
    return 0;
}
int cuDeviceGetAttribute(int *, enum cudaDeviceAttr)
    __attribute__((alias("cudaDeviceGetAttribute")));

int cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    *least = 0;
    *greatest = -1;
    return 0;
}

int cudaStreamIsCapturing(void *stream, int *status)
{
    return *status = 0;
}
int cuStreamIsCapturing(void *, int *) __attribute__((alias("cudaStreamIsCapturing")));
int cudaStreamGetCaptureInfo(void *, int *) __attribute__((alias("cudaStreamIsCapturing")));

int cudaMalloc(void **memory, size_t bytes)
{
    int error = enter();
    return error ? error : (int)cuMemAlloc_v2((oc_cu_address *)memory, bytes);
}
int cudaHostAlloc(void **, size_t) __attribute__((alias("cudaMalloc")));

int cudaFree(void *memory)
{
    free(memory);
    return enter();
}
int cudaFreeHost(void *) __attribute__((alias("cudaFree")));

int cudaMemGetInfo(size_t *unused, size_t *total)
{
    int error = enter();
    return error ? error : (int)cuMemGetInfo_v2(unused, total);
}

int cudaMemcpy(void *to, const void *from, size_t bytes)
{
    memmove(to, from, bytes);
    return (int)test_gpu_sticky_error;
}
int cudaMemcpyAsync(void *, const void *, size_t) __attribute__((alias("cudaMemcpy")));

int cudaMemset(void *memory, int byte, size_t bytes)
{
    memset(memory, byte, bytes);
    return 0;
}
int cudaMemsetAsync(void *, int, size_t) __attribute__((alias("cudaMemset")));

int cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                     unsigned long long flags, int *status)
{
    *function = dlsym(RTLD_DEFAULT, name);
    if (status)
        *status = !*function;
    return 0;
}

int cuCtxGetCurrent(struct CUctx_st **context)
{
    int error = enter();
    return error ? error : (int)cuDevicePrimaryCtxRetain(context, 0);
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active)
{
    *is_active = 1;
    return 0;
}

int cuGetErrorString(int error, const char **text)
{
    *text = "an error of the test driver";
    return 0;
}

/* The only attribute that is asked for is the address on the device. */
int cuPointerGetAttribute(oc_cu_address *result, int attribute, oc_cu_address address)
{
    *result = address;
    return 0;
}

int cuPointerGetAttributes(unsigned count, const int *attributes, void **results,
                           oc_cu_address address)
{
    enum { MEMORY_TYPE = 2, ON_DEVICE = 2, DEVICE_POINTER = 3 };
    for (unsigned i = 0; i < count; i++)
        if (attributes[i] == DEVICE_POINTER)
            *(oc_cu_address *)results[i] = address;
        else if (attributes[i] == MEMORY_TYPE)
            *(unsigned *)results[i] = ON_DEVICE;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(int index, intptr_t *device)
{
    *device = index + 1;
    return 0;
}

int nvmlDeviceGetUUID(intptr_t device, char *text, unsigned room)
{
    snprintf(text, room, "GPU-abababab-abab-abab-abab-ababababab%02x", (unsigned)device - 1);
    return 0;
}
#endif
