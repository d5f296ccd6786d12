#include "devices/tests/drivers/gpu.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

unsigned test_gpu_sticky_error;

unsigned test_gpu_setting(const char *variable, unsigned otherwise)
{
    const char *text = getenv(variable);
    return text ? (unsigned)strtoul(text, NULL, 0) : otherwise;
}

void test_gpu_uuid(uint8_t uuid[16], int number)
{
    memset(uuid, 0xab, 16);
    uuid[15] = (uint8_t)number;
}

void *test_gpu_allocate(size_t bytes)
{
    void *memory;
    return bytes <= TEST_GPU_BYTES && posix_memalign(&memory, 512, bytes) == 0 ? memory : NULL;
}

void test_gpu_copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    const char *marker = getenv("TEST_GPU_BROKEN");
    if (bytes > 0 && marker && access(marker, F_OK) == 0)
        ((uint8_t *)to)[bytes / 2] ^= 0x10;
}
