/* The part of the CUDA driver API that we call, so that the build needs no toolkit. A test holds it
 * against cuda.h. Every function returns an oc_cu_result. */
#pragma once

#include <stddef.h>

typedef unsigned oc_cu_result;
typedef unsigned long long oc_cu_address;
struct CUctx_st;
struct CUmod_st;
struct CUfunc_st;
struct CUstream_st;
struct CUuuid_st; /* 16 bytes */

#define OC_CUDA_FUNCTIONS(X)                                                                       \
    X(cuInit, (unsigned))                                                                          \
    X(cuGetErrorName, (oc_cu_result, const char **))                                               \
    X(cuDriverGetVersion, (int *))                                                                 \
    X(cuDeviceGetCount, (int *))                                                                   \
    X(cuDeviceGet, (int *, int))                                                                   \
    X(cuDeviceGetName, (char *, int, int))                                                         \
    X(cuDeviceGetUuid_v2, (struct CUuuid_st *, int))                                               \
    X(cuDeviceTotalMem_v2, (size_t *, int))                                                        \
    X(cuDevicePrimaryCtxRetain, (struct CUctx_st **, int))                                         \
    X(cuCtxSetCurrent, (struct CUctx_st *))                                                        \
    X(cuCtxSynchronize, (void))                                                                    \
    X(cuMemAlloc_v2, (oc_cu_address *, size_t))                                                    \
    X(cuMemGetInfo_v2, (size_t *, size_t *))                                                       \
    X(cuMemFree_v2, (oc_cu_address))                                                               \
    X(cuMemsetD8_v2, (oc_cu_address, unsigned char, size_t))                                       \
    X(cuMemcpyDtoH_v2, (void *, oc_cu_address, size_t))                                            \
    X(cuModuleLoadData, (struct CUmod_st **, const void *))                                        \
    X(cuModuleGetFunction, (struct CUfunc_st **, struct CUmod_st *, const char *))                 \
    X(cuModuleUnload, (struct CUmod_st *))                                                         \
    X(cuLaunchKernel, (struct CUfunc_st *, unsigned, unsigned, unsigned, unsigned, unsigned,       \
                       unsigned, unsigned, struct CUstream_st *, void **, void **))

/* The results that mean more than a failed call, by their names after CUDA_ERROR_. */
#define OC_CUDA_ERRORS(X)                                                                          \
    X(OUT_OF_MEMORY, 2, NO_MEMORY)                                                                 \
    X(STUB_LIBRARY, 34, NO_DRIVER)                                                                 \
    X(NO_DEVICE, 100, NO_DEVICE)                                                                   \
    X(ECC_UNCORRECTABLE, 214, FAULTED)                                                             \
    X(ILLEGAL_ADDRESS, 700, FAULTED)                                                               \
    X(LAUNCH_TIMEOUT, 702, FAULTED)                                                                \
    X(ASSERT, 710, ASSERTED)                                                                       \
    X(HARDWARE_STACK_ERROR, 714, FAULTED)                                                          \
    X(ILLEGAL_INSTRUCTION, 715, FAULTED)                                                           \
    X(MISALIGNED_ADDRESS, 716, FAULTED)                                                            \
    X(INVALID_ADDRESS_SPACE, 717, FAULTED)                                                         \
    X(INVALID_PC, 718, FAULTED)                                                                    \
    X(LAUNCH_FAILED, 719, FAULTED)                                                                 \
    X(SYSTEM_DRIVER_MISMATCH, 803, MISMATCH)                                                       \
    X(COMPAT_NOT_SUPPORTED_ON_DEVICE, 804, MISMATCH)

/* count_up(words, count). The driver compiles it for any GPU from sm_50 on. */
#define OC_CUDA_COUNT_UP_PTX                                                                       \
    ".version 6.0\n.target sm_50\n.address_size 64\n"                                              \
    ".visible .entry count_up(.param .u64 words, .param .u32 count)\n"                             \
    "{\n"                                                                                          \
    "  .reg .pred %beyond;\n"                                                                      \
    "  .reg .u32 %block, %width, %i, %count, %value;\n"                                            \
    "  .reg .u64 %address;\n"                                                                      \
    "  mov.u32 %block, %ctaid.x;\n"                                                                \
    "  mov.u32 %width, %ntid.x;\n"                                                                 \
    "  mov.u32 %i, %tid.x;\n"                                                                      \
    "  mad.lo.u32 %i, %block, %width, %i;\n"                                                       \
    "  ld.param.u32 %count, [count];\n"                                                            \
    "  setp.ge.u32 %beyond, %i, %count;\n"                                                         \
    "  @%beyond ret;\n"                                                                            \
    "  ld.param.u64 %address, [words];\n"                                                          \
    "  cvta.to.global.u64 %address, %address;\n"                                                   \
    "  mad.wide.u32 %address, %i, 4, %address;\n"                                                  \
    "  mad.lo.u32 %value, %i, 3, 1;\n"                                                             \
    "  st.global.u32 [%address], %value;\n"                                                        \
    "  ret;\n"                                                                                     \
    "}\n"
