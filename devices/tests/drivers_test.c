/* The drivers and the guard over them. Criterion gives each test a process of its own. */
#include "devices/guard.h"
#include "devices/selection.h"
#include "devices/tests/drivers/gpu.h"

#include <criterion/criterion.h>
#include <dlfcn.h>
#include <glib.h>
#include <level_zero/ze_api.h>
#include <string.h>

enum { POISON = 0x7b };

static const char *const types[] = {"cpu", "cuda", "xpu"};
static void *test_cuda, *test_level_zero;
static oc_device_error error;
static int count;

static void load_test_drivers(void)
{
    /* Once it is loaded, it answers to libcuda.so.1. */
    cr_assert((test_cuda = dlopen(TEST_CUDA, RTLD_NOW)));
    cr_assert((test_level_zero = dlopen(TEST_LEVEL_ZERO, RTLD_NOW)));
    g_unsetenv("CUDA_VISIBLE_DEVICES");
    g_unsetenv("ZE_AFFINITY_MASK");
    g_unsetenv("ONEAPI_DEVICE_SELECTOR");
    g_setenv("ZE_ENABLE_ALT_DRIVERS", TEST_LEVEL_ZERO, true);
    g_setenv("ZE_ENABLE_VALIDATION_LAYER", "1", true);
    g_setenv("ZE_ENABLE_PARAMETER_VALIDATION", "1", true);
}

TestSuite(drivers, .init = load_test_drivers);
TestSuite(guard, .init = load_test_drivers);

static const oc_driver *opened(const char *type)
{
    const oc_driver *driver = oc_driver_find(type);
    cr_assert(driver->start(&count, &error) && driver->open(0, &error), "%s", error.text);
    return driver;
}

static void expect_error(bool succeeded, oc_device_trouble trouble, const char *words)
{
    cr_assert_not(succeeded, "expected '%s'", words);
    cr_expect_eq(error.trouble, trouble, "%s", error.text);
    cr_expect(strstr(error.text, words), "'%s' lacks '%s'", error.text, words);
}

static oc_device_info described(const oc_driver *driver, int index)
{
    oc_device_info info;
    cr_assert(driver->describe(index, &info, &error), "%s", error.text);
    return info;
}

Test(drivers, cuda_describes_its_devices)
{
    oc_device_info info = described(opened("cuda"), 1);
    cr_expect_eq(count, 2);
    cr_expect_str_eq(info.name, "Test GPU 1");
    cr_expect_str_eq(info.pin, "CUDA_VISIBLE_DEVICES=GPU-abababab-abab-abab-abab-ababababab01");
    cr_expect_str_eq(info.driver_version, "CUDA 12.4");
    cr_expect_eq(info.memory_bytes, TEST_GPU_BYTES);
    expect_error(oc_cuda_driver.open(2, &error), OC_DEVICE_FAILED, "CUDA_ERROR_INVALID_DEVICE");
}

Test(drivers, cuda_says_why_it_does_not_start)
{
    static const struct {
        const char *code;
        oc_device_trouble trouble;
        const char *words;
    } rows[] = {{"34", OC_DEVICE_NO_DRIVER, "no driver: cuInit gave CUDA_ERROR_STUB_LIBRARY"},
                {"100", OC_DEVICE_NO_DEVICE, "no device"},
                {"803", OC_DEVICE_MISMATCH, "version mismatch"},
                {"12345", OC_DEVICE_FAILED, "an unknown error (12345)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_setenv("TEST_GPU_INIT_ERROR", rows[i].code, true);
        expect_error(oc_cuda_driver.start(&count, &error), rows[i].trouble, rows[i].words);
    }
}

Test(drivers, level_zero_numbers_discrete_gpus_first)
{
    g_setenv("TEST_GPU_COUNT", "3", true);
    oc_device_info info = described(opened("xpu"), 0);
    cr_expect_eq(count, 2);
    cr_expect_str_eq(info.name, "Test GPU 1");
    cr_expect_str_eq(info.pin, "ZE_AFFINITY_MASK=1");
    cr_expect_str_eq(info.driver_version, "Level Zero 1.3.7");
    cr_expect_eq(info.memory_bytes, TEST_GPU_BYTES);

    g_setenv("TEST_GPU_COUNT", "1", true);
    info = described(opened("xpu"), 0);
    cr_expect_str_eq(info.name, "Test GPU 0");
    g_setenv("TEST_GPU_COUNT", "0", true);
    expect_error(oc_level_zero_driver.start(&count, &error), OC_DEVICE_NO_DEVICE, "no GPU");
}

Test(drivers, a_pin_stays_within_the_mask_of_the_user)
{
    g_setenv("ZE_AFFINITY_MASK", "5", true);
    oc_device_info info = described(opened("xpu"), 0);
    cr_expect_str_eq(info.pin, "ZE_AFFINITY_MASK=5");
}

Test(drivers, a_mask_does_not_reorder_devices)
{
    g_setenv("ZE_AFFINITY_MASK", "3,1,3", true);
    oc_device_info first = described(opened("xpu"), 0), second = described(opened("xpu"), 1);
    cr_expect_str_eq(first.name, "Test GPU 1");
    cr_expect_str_eq(first.pin, "ZE_AFFINITY_MASK=1");
    cr_expect_str_eq(second.pin, "ZE_AFFINITY_MASK=3");
    char entry[32];
    oc_affinity_entry("10,2.1,2.0", 1, entry, sizeof entry);
    cr_expect_str_eq(entry, "2.1");
}

Test(drivers, devices_are_numbered_as_the_selector_leaves_them)
{
    static const struct {
        const char *selector, *pin;
        int count;
    } rows[] = {{"level_zero:2,3", "ZE_AFFINITY_MASK=2", 2},
                {"opencl:1;LEVEL_ZERO:3", "ZE_AFFINITY_MASK=3", 1},
                {"!level_zero:1", "ZE_AFFINITY_MASK=2", 2},
                {"*:gpu;!*:2", "ZE_AFFINITY_MASK=1", 2}};
    g_setenv("TEST_GPU_COUNT", "4", true);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_setenv("ONEAPI_DEVICE_SELECTOR", rows[i].selector, true);
        oc_device_info info = described(opened("xpu"), 0);
        cr_expect_str_eq(info.pin, rows[i].pin, "%s", rows[i].selector);
        cr_expect_eq(count, rows[i].count, "%s", rows[i].selector);
    }
    g_setenv("ONEAPI_DEVICE_SELECTOR", "*:cpu", true);
    expect_error(oc_level_zero_driver.start(&count, &error), OC_DEVICE_NO_DEVICE, "no GPU");
    g_setenv("ONEAPI_DEVICE_SELECTOR", "level_zero:1.0", true);
    expect_error(oc_level_zero_driver.start(&count, &error), OC_DEVICE_NO_DEVICE, "sub-devices");
}

Test(drivers, the_validation_layer_is_on)
{
    opened("xpu");
    __typeof__(&zeDriverGetProperties) describe;
    cr_assert(oc_driver_bind(dlopen("libze_loader.so.1", RTLD_NOW), "zeDriverGetProperties",
                             &describe, &error));
    cr_expect_eq(describe(NULL, &(ze_driver_properties_t){0}), ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
}

Test(drivers, the_check_tells_a_sound_device_from_a_broken_one)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        cr_expect(oc_device_check(opened(types[i]), &error), "%s", error.text);
    g_setenv("TEST_GPU_IDLE", "1", true);
    expect_error(oc_device_check(&oc_cuda_driver, &error), OC_DEVICE_FAULTED, "a kernel left");
    g_setenv("TEST_GPU_BROKEN", TEST_CUDA, true);
    expect_error(oc_device_check(&oc_cuda_driver, &error), OC_DEVICE_FAULTED, "a fill and copy");
    expect_error(oc_device_check(&oc_level_zero_driver, &error), OC_DEVICE_FAULTED, "and copy");
}

Test(drivers, polling_shows_a_sticky_error)
{
    cr_expect(opened("cuda")->poll(&error) && opened("xpu")->poll(&error));
    *(unsigned *)dlsym(test_cuda, "test_gpu_sticky_error") = 700;
    expect_error(oc_cuda_driver.poll(&error), OC_DEVICE_FAULTED, "ILLEGAL_ADDRESS");
    *(unsigned *)dlsym(test_cuda, "test_gpu_sticky_error") = 710;
    expect_error(oc_cuda_driver.poll(&error), OC_DEVICE_ASSERTED, "ASSERT");
    *(unsigned *)dlsym(test_level_zero, "test_gpu_sticky_error") = ZE_RESULT_ERROR_DEVICE_LOST;
    expect_error(oc_level_zero_driver.poll(&error), OC_DEVICE_FAULTED, "DEVICE_LOST");
}

Test(drivers, level_zero_joins_the_context_of_its_host)
{
    g_setenv("ZE_ENABLE_TRACING_LAYER", "1", true);
    const oc_driver *driver = &oc_level_zero_driver;
    cr_assert(driver->start(&count, &error) && driver->join(0, &error), "%s", error.text);
    char byte = 0, *memory;
    expect_error(driver->read(&byte, &byte, 1, &error), OC_DEVICE_FAILED, "never seen");

    /* As SYCL would: several contexts, of which one allocates. */
    void *loader = dlopen("libze_loader.so.1", RTLD_NOW);
#define CALL(name, ...) cr_assert_eq(((__typeof__(&name))dlsym(loader, #name))(__VA_ARGS__), 0)
    ze_driver_handle_t owner;
    ze_device_handle_t devices[2];
    ze_context_handle_t used, idle;
    CALL(zeDriverGet, &(uint32_t){1}, &owner);
    CALL(zeDeviceGet, owner, &(uint32_t){2}, devices);
    CALL(zeContextCreate, owner, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &used);
    CALL(zeContextCreate, owner, &(ze_context_desc_t){ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &idle);
    ze_device_mem_alloc_desc_t description = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    CALL(zeMemAllocDevice, used, &description, 8, 8, devices[1], (void **)&memory);
    *memory = 42;
    cr_assert(driver->read(&byte, memory, 1, &error), "%s", error.text);
    cr_expect_eq(byte, 42);
    driver->release(memory);
}

static void expect_breach(oc_guard *guard, int64_t offset, size_t damaged_bytes)
{
    oc_overrun overrun = oc_guard_end(guard).overrun;
    cr_expect_eq(overrun.damaged_bytes, damaged_bytes, "on %s", guard->driver->type);
    cr_expect_eq(overrun.offset, offset, "on %s", guard->driver->type);
    oc_guard_begin(guard, POISON);
}

Test(guard, red_zones_show_writes_on_either_side_and_after_release)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        oc_guard guard = {opened(types[i]), .is_asynchronous = i > 0};
        oc_guard_begin(&guard, POISON);
        uint8_t *kept = oc_guard_allocate(&guard, 10);
        cr_expect(kept[0] == POISON && kept[9] == POISON && (uintptr_t)kept % 64 == 0);
        memset(kept, 0, 10);
        cr_expect_eq(oc_guard_end(&guard).overrun.damaged_bytes, 0);
        memset(kept, 0, 14);
        expect_breach(&guard, 10, 4);

        uint8_t *released = oc_guard_allocate(&guard, 10);
        released[-3] = 0;
        cr_expect(oc_guard_release(&guard, released));
        expect_breach(&guard, -3, 1);

        /* Old damage is not blamed on a later round. */
        cr_expect(oc_guard_release(&guard, kept));
        cr_expect_not(oc_guard_release(&guard, &count));
        expect_breach(&guard, 0, 0);
    }
}

Test(guard, large_released_blocks_do_not_pile_up_in_a_round)
{
    enum { BYTES = 8 << 20 };
    oc_guard guard = {opened("cuda"), .is_asynchronous = true};
    g_autoptr(GHashTable) blocks = g_hash_table_new(NULL, NULL);
    oc_guard_begin(&guard, POISON);
    for (int i = 0; i < 100; i++) {
        uint8_t *memory = oc_guard_allocate(&guard, BYTES);
        g_hash_table_add(blocks, memory);
        if (i == 50)
            memory[BYTES] = 0;
        cr_assert(oc_guard_release(&guard, memory));
    }
    cr_expect_eq(g_hash_table_size(blocks), OC_GUARD_MOST_HELD / BYTES);
    expect_breach(&guard, BYTES, 1);
}

Test(guard, a_copy_that_runs_over_both_ends_shows)
{
    oc_guard guard = {opened("cpu")};
    void *from = oc_guard_allocate(&guard, 8), *to = oc_guard_allocate(&guard, 8);
    memcpy(to, from, 12);
    oc_guard_release(&guard, from);
    oc_guard_release(&guard, to);
    expect_breach(&guard, 8, 4);
}

Test(guard, a_kernel_may_still_write_to_what_was_released)
{
    oc_guard guard = {opened("cuda"), .is_asynchronous = true};
    uint8_t *memory = oc_guard_allocate(&guard, 8);
    oc_guard_release(&guard, memory);
    memory[8] = 0;
    expect_breach(&guard, 8, 1);
}

Test(guard, running_out_of_memory_is_reported_and_no_bytes_is_not)
{
    for (size_t i = 1; i < G_N_ELEMENTS(types); i++) {
        oc_guard guard = {opened(types[i])};
        cr_expect_null(oc_guard_allocate(&guard, 0));
        cr_expect_not(oc_guard_end(&guard).was_exhausted);
        cr_expect_null(oc_guard_allocate(&guard, SIZE_MAX - 1));
        cr_expect(oc_guard_end(&guard).was_exhausted);
    }
}

Test(guard, it_tests_itself)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        oc_guard guard = {opened(types[i])};
        oc_guard_begin(&guard, POISON);
        uint8_t *memory = oc_guard_allocate(&guard, 16), other[16];
        cr_expect(strstr(oc_guard_test(&guard, other, 16), "does not allocate through"));
        cr_expect(strstr(oc_guard_test(&guard, memory, 16), "different bytes"));
        memset(memory, 1, 8);
        cr_expect_null(oc_guard_test(&guard, memory, 16));
        oc_guard_release(&guard, memory);
    }
}
