/* Reads the values of an observed tensor from its raw bytes, through its strides. */
#pragma once

#include "oracles/protocol/observation.h"

enum { OC_MOST_READ_ELEMENTS = 1 << 24 };

/* A long double holds any 64-bit integer exactly. */
typedef struct {
    long double real, imaginary;
} oc_number;

/* In logical row-major order, with the lazy conj and neg bits applied. A number takes 32 bytes, so
 * those of a tensor are decoded one at a time, unless they are to be changed. */
typedef struct {
    oc_dtype dtype;
    int64_t count;
    oc_number *items; /* NULL until they are unpacked */
    const oc_output *tensor;
} oc_elements;

/* False where the bytes were not sent, the layout reaches beyond them, or it has too many elements.
 */
bool oc_elements_are_readable(const oc_output *tensor);
/* NULL where they are not readable, or of a dtype that the notation lacks. The tensor must outlive
 * them. */
oc_elements *oc_elements_read(const oc_output *tensor);
oc_number oc_elements_at(const oc_elements *elements, int64_t index);
/* Fills in `items`. Returns its argument, which may be NULL. */
oc_elements *oc_elements_unpack(oc_elements *elements);
/* True only of two that are read from equal bytes in the same way. */
bool oc_elements_are_copies(const oc_elements *a, const oc_elements *b);
void oc_elements_free(oc_elements *elements);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_elements, oc_elements_free)

char *oc_number_print(oc_number number, oc_dtype dtype);
