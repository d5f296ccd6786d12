/* Our declarations against the vendors' headers. */
#include "devices/cuda_api.h"
#include "devices/level_zero_api.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <level_zero/layers/zel_tracing_api.h>
#include <level_zero/layers/zel_tracing_register_cb.h>
#include <level_zero/ze_api.h>
#include <unistd.h>

#define SAME_FUNCTION(name, parameters)                                                            \
    cr_expect(__builtin_types_compatible_p(__typeof__(&name), unsigned(*) parameters), #name);
#define SAME_CONSTANT(name, value) cr_expect_eq(name, value, #name);
#define SAME_FIELD(ours, theirs, field)                                                            \
    cr_expect_eq(offsetof(ours, field), offsetof(theirs, field), #theirs "." #field)

Test(declarations, level_zero_functions_and_constants){
#define SAME_ZE_ERROR(name, code, trouble) SAME_CONSTANT(ZE_RESULT_ERROR_##name, code)
    OC_ZE_FUNCTIONS(SAME_FUNCTION) OC_ZE_TRACING_FUNCTIONS(SAME_FUNCTION)
        OC_ZE_CONSTANTS(SAME_CONSTANT) OC_ZE_ERRORS(SAME_ZE_ERROR)}

Test(declarations, level_zero_structures)
{
    cr_expect_eq(sizeof(oc_ze_driver_properties), sizeof(ze_driver_properties_t));
    cr_expect_eq(sizeof(oc_ze_device_properties), sizeof(ze_device_properties_t));
    cr_expect_eq(sizeof(oc_ze_memory_properties), sizeof(ze_device_memory_properties_t));
    cr_expect_eq(sizeof(oc_ze_description), sizeof(ze_context_desc_t));
    cr_expect_eq(sizeof(oc_ze_description), sizeof(ze_device_mem_alloc_desc_t));
    cr_expect_eq(sizeof(oc_ze_queue_description), sizeof(ze_command_queue_desc_t));
    SAME_FIELD(oc_ze_driver_properties, ze_driver_properties_t, driverVersion);
    SAME_FIELD(oc_ze_device_properties, ze_device_properties_t, type);
    SAME_FIELD(oc_ze_device_properties, ze_device_properties_t, flags);
    SAME_FIELD(oc_ze_device_properties, ze_device_properties_t, uuid);
    SAME_FIELD(oc_ze_device_properties, ze_device_properties_t, name);
    SAME_FIELD(oc_ze_memory_properties, ze_device_memory_properties_t, totalSize);
    SAME_FIELD(oc_ze_queue_description, ze_command_queue_desc_t, mode);
    SAME_FIELD(oc_ze_tracer_description, zel_tracer_desc_t, pUserData);
    SAME_FIELD(oc_ze_creation_call, ze_context_create_params_t, pphContext);
    SAME_FIELD(oc_ze_allocation_call, ze_mem_alloc_device_params_t, phContext);
}

#ifdef CUDA_TOOLKIT
#include <cuda.h>

Test(declarations, cuda_functions_and_errors)
{
#define SAME_CUDA_ERROR(name, code, trouble) SAME_CONSTANT(CUDA_ERROR_##name, code)
/* A name that the header turns into another would bind an outdated function. */
#define SAME_NAME(name, parameters) cr_expect_str_eq(G_STRINGIFY(name), #name);
    OC_CUDA_FUNCTIONS(SAME_FUNCTION)
    OC_CUDA_FUNCTIONS(SAME_NAME)
    OC_CUDA_ERRORS(SAME_CUDA_ERROR)
    cr_expect_eq(sizeof(CUuuid), 16);
}

Test(declarations, the_kernel_assembles)
{
    if (access(CUDA_TOOLKIT "/bin/ptxas", X_OK) != 0)
        cr_skip_test("the CUDA toolkit has no ptxas");
    g_autofree char *path = NULL;
    close(g_file_open_tmp("opconform-XXXXXX.ptx", &path, NULL));
    cr_assert(g_file_set_contents(path, OC_CUDA_COUNT_UP_PTX, -1, NULL));
    g_autofree char *output = g_strconcat(path, ".cubin", NULL);
    char *command[] = {CUDA_TOOLKIT "/bin/ptxas", "-arch=sm_80", "-o", output, path, NULL};
    int status = -1;
    cr_expect(g_spawn_sync(NULL, command, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL));
    cr_expect_eq(status, 0);
    g_unlink(path);
    g_unlink(output);
}
#else
Test(declarations, cuda)
{
    cr_skip_test("no CUDA toolkit is here to check the declarations against");
}
#endif
