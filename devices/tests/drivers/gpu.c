#include "devices/tests/drivers/gpu.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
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

size_t test_gpu_bytes(void)
{
    return (size_t)test_gpu_setting("TEST_GPU_MIB", TEST_GPU_BYTES >> 20) << 20;
}

bool test_gpu_take_context(void)
{
    static int lock = -1;
    const char *path = getenv("TEST_GPU_LOCK");
    if (path && lock < 0)
        lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return !path || flock(lock, LOCK_EX | LOCK_NB) == 0;
}

void *test_gpu_allocate(size_t bytes)
{
    void *memory;
    return bytes <= test_gpu_bytes() && posix_memalign(&memory, 512, bytes) == 0 ? memory : NULL;
}

void test_gpu_copy(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
    const char *marker = getenv("TEST_GPU_BROKEN");
    if (bytes > 0 && marker && access(marker, F_OK) == 0)
        ((uint8_t *)to)[bytes / 2] ^= 0x10;
}
