/* The pretended GPUs behind both test drivers, in host memory. Variables steer them:
 *
 *   TEST_GPU_COUNT       how many there are (default: 2)
 *   TEST_GPU_MIB         the memory of each (default: 16)
 *   TEST_GPU_LOCK        a path; only the process that locks this file gets a context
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
size_t test_gpu_bytes(void);
/* Whether this process has room for a context, which it then keeps. */
bool test_gpu_take_context(void);
/* NULL for more than a GPU has. */
void *test_gpu_allocate(size_t bytes);
void test_gpu_copy(void *to, const void *from, size_t bytes);
