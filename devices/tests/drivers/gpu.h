/* The pretended GPUs behind both test drivers, in host memory. Variables steer them:
 *
 *   TEST_GPU_COUNT       how many there are (default: 2)
 *   TEST_GPU_INIT_ERROR  what initialisation returns
 *   TEST_GPU_BROKEN      a path; while a file is there, copies come back damaged
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TEST_GPU_BYTES = 16 << 20 };

/* What every call returns from now on in this process. Tests set it through dlsym. */
extern unsigned test_gpu_sticky_error;

unsigned test_gpu_setting(const char *variable, unsigned otherwise);
void test_gpu_uuid(uint8_t uuid[16], int number);
/* NULL for more than a GPU has. */
void *test_gpu_allocate(size_t bytes);
void test_gpu_copy(void *to, const void *from, size_t bytes);
