/* Reads the values of an observed tensor from its raw bytes, through its strides. */
#pragma once

#include "oracles/protocol/observation.h"

enum { OC_MOST_READ_ELEMENTS = 1 << 24 };

/* A long double holds any 64-bit integer exactly. */
typedef struct {
    long double real, imaginary;
} oc_number;

typedef struct {
    oc_dtype dtype;
    int64_t count;
    oc_number *items; /* in logical row-major order, with the lazy conj and neg bits applied */
} oc_elements;

/* False where the bytes were not sent, the layout reaches beyond them, or it has too many elements.
 */
bool oc_elements_are_readable(const oc_output *tensor);
/* NULL where they are not readable, or of a dtype that the notation lacks. */
oc_elements *oc_elements_read(const oc_output *tensor);
void oc_elements_free(oc_elements *elements);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_elements, oc_elements_free)

char *oc_number_print(oc_number number, oc_dtype dtype);
