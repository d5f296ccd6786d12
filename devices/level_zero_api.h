/* The part of Level Zero that we call, so that the build needs none of its headers. A test holds it
 * against them. Every function returns an oc_ze_result. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef unsigned oc_ze_result;
typedef struct _ze_driver_handle_t *oc_ze_driver;
typedef struct _ze_device_handle_t *oc_ze_device;
typedef struct _ze_context_handle_t *oc_ze_context;
typedef struct _ze_command_list_handle_t *oc_ze_list;
typedef struct _ze_event_handle_t *oc_ze_event;
typedef struct _zel_tracer_handle_t *oc_ze_tracer;

/* Callers pass the structures below in place of these. */
struct _ze_driver_properties_t;
struct _ze_device_properties_t;
struct _ze_device_memory_properties_t;
struct _ze_context_desc_t;
struct _ze_command_queue_desc_t;
struct _ze_device_mem_alloc_desc_t;
struct _zel_tracer_desc_t;
struct _ze_context_create_params_t;
struct _ze_mem_alloc_device_params_t;

#define OC_ZE_FUNCTIONS(X)                                                                         \
    X(zeInit, (uint32_t))                                                                          \
    X(zeDriverGet, (uint32_t *, oc_ze_driver *))                                                   \
    X(zeDriverGetProperties, (oc_ze_driver, struct _ze_driver_properties_t *))                     \
    X(zeDeviceGet, (oc_ze_driver, uint32_t *, oc_ze_device *))                                     \
    X(zeDeviceGetProperties, (oc_ze_device, struct _ze_device_properties_t *))                     \
    X(zeDeviceGetMemoryProperties,                                                                 \
      (oc_ze_device, uint32_t *, struct _ze_device_memory_properties_t *))                         \
    X(zeDeviceGetStatus, (oc_ze_device))                                                           \
    X(zeContextCreate, (oc_ze_driver, const struct _ze_context_desc_t *, oc_ze_context *))         \
    X(zeCommandListCreateImmediate,                                                                \
      (oc_ze_context, oc_ze_device, const struct _ze_command_queue_desc_t *, oc_ze_list *))        \
    X(zeCommandListAppendMemoryFill,                                                               \
      (oc_ze_list, void *, const void *, size_t, size_t, oc_ze_event, uint32_t, oc_ze_event *))    \
    X(zeCommandListAppendMemoryCopy,                                                               \
      (oc_ze_list, void *, const void *, size_t, oc_ze_event, uint32_t, oc_ze_event *))            \
    X(zeMemAllocDevice, (oc_ze_context, const struct _ze_device_mem_alloc_desc_t *, size_t,        \
                         size_t, oc_ze_device, void **))                                           \
    X(zeMemFree, (oc_ze_context, void *))

#define OC_ZE_TRACING_FUNCTIONS(X)                                                                 \
    X(zelTracerCreate, (const struct _zel_tracer_desc_t *, oc_ze_tracer *))                        \
    X(zelTracerSetEnabled, (oc_ze_tracer, uint8_t))                                                \
    X(zelTracerContextCreateRegisterCallback,                                                      \
      (oc_ze_tracer, unsigned,                                                                     \
       void (*)(struct _ze_context_create_params_t *, oc_ze_result, void *, void **)))             \
    X(zelTracerMemAllocDeviceRegisterCallback,                                                     \
      (oc_ze_tracer, unsigned,                                                                     \
       void (*)(struct _ze_mem_alloc_device_params_t *, oc_ze_result, void *, void **)))

/* By their names after ZE_RESULT_ERROR_. */
#define OC_ZE_ERRORS(X)                                                                            \
    X(DEVICE_LOST, 0x70000001, FAULTED)                                                            \
    X(OUT_OF_HOST_MEMORY, 0x70000002, NO_MEMORY)                                                   \
    X(OUT_OF_DEVICE_MEMORY, 0x70000003, NO_MEMORY)                                                 \
    X(UNINITIALIZED, 0x78000001, NO_DRIVER)                                                        \
    X(UNSUPPORTED_VERSION, 0x78000002, MISMATCH)                                                   \
    X(UNSUPPORTED_SIZE, 0x78000009, NO_MEMORY)

#define OC_ZE_CONSTANTS(X)                                                                         \
    X(ZE_INIT_FLAG_GPU_ONLY, 1)                                                                    \
    X(ZE_DEVICE_TYPE_GPU, 1)                                                                       \
    X(ZE_DEVICE_PROPERTY_FLAG_INTEGRATED, 1)                                                       \
    X(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS, 1)                                                        \
    X(ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES, 0x1)                                                    \
    X(ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, 0x3)                                                    \
    X(ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES, 0x7)                                             \
    X(ZE_STRUCTURE_TYPE_CONTEXT_DESC, 0xd)                                                         \
    X(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, 0xe)                                                   \
    X(ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, 0x15)                                               \
    X(ZEL_STRUCTURE_TYPE_TRACER_DESC, 0x1)                                                         \
    X(ZEL_REGISTER_EPILOGUE, 1)

#define OC_ZE_ENUMERATOR(name, value) OC_##name = (value),
enum { OC_ZE_CONSTANTS(OC_ZE_ENUMERATOR) };

/* Newer than the headers that the test uses. */
enum { OC_ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC = 0x00020021 };

typedef struct {
    unsigned stype;
    void *next;
    uint8_t uuid[16];
    uint32_t driverVersion;
} oc_ze_driver_properties;

typedef struct {
    unsigned stype;
    void *next;
    unsigned type;
    uint32_t ids[2], flags;
    uint64_t unread[8];
    uint8_t uuid[16];
    char name[256];
} oc_ze_device_properties;

typedef struct {
    unsigned stype;
    void *next;
    uint32_t unread[3];
    uint64_t totalSize;
    char name[256];
} oc_ze_memory_properties;

/* Describes a context, an allocation, or the drivers to initialise. */
typedef struct {
    unsigned stype;
    const void *next;
    uint32_t flags, ordinal;
} oc_ze_description;

typedef struct {
    unsigned stype;
    const void *next;
    uint32_t ordinal, index, flags;
    unsigned mode, priority;
} oc_ze_queue_description;

typedef struct {
    unsigned stype;
    const void *next;
    void *pUserData;
} oc_ze_tracer_description;

/* What a tracer is shown of zeContextCreate, and the start of what it is shown of an allocation. */
typedef struct {
    void *unread[2];
    oc_ze_context **pphContext;
} oc_ze_creation_call;

typedef struct {
    oc_ze_context *phContext;
} oc_ze_allocation_call;
