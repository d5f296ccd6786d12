/* Sizes, strides and offset of a tensor, in elements. Counts saturate at INT64_MAX. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { OC_MAX_RANK = 64 };

typedef struct {
    int rank;
    int64_t *size;
    int64_t *stride;
    int64_t offset;
} oc_layout;

int64_t oc_layout_numel(const oc_layout *layout);
bool oc_layout_is_empty(const oc_layout *layout);
/* How many elements the storage must hold; 0 for an empty tensor. */
int64_t oc_layout_span(const oc_layout *layout);
/* How many the storage of an input holds: an empty one still has its offset. */
int64_t oc_layout_storage(const oc_layout *layout);
/* Where the element with this row-major index lies. */
int64_t oc_layout_address(const oc_layout *layout, int64_t index);

/* Gives the strides of torch.empty(size). */
void oc_layout_set_default_strides(oc_layout *layout);
bool oc_layout_has_default_strides(const oc_layout *layout);
/* As Tensor.is_contiguous(): strides that address nothing do not count. */
bool oc_layout_is_contiguous(const oc_layout *layout);

/* False where no two elements can share an address. */
bool oc_layout_may_overlap(const oc_layout *layout);

/* Of two layouts in one storage: false where they have no address in common. */
bool oc_layouts_may_meet(const oc_layout *a, const oc_layout *b);

/* Appends "[2,3]". */
void oc_ints_print(GString *out, const int64_t *ints, int count);
