/* The symbols of a case, and the same case at other values of them. */
#pragma once

#include "cases/model/case.h"
#include "cases/model/expression.h"

/* oc_binding values in written order, with interned names. */
GArray *oc_case_symbols(const oc_case *c);
/* Whether it has a dynamic size, for 's', or an unbacked one, for 'u'. */
bool oc_case_has_symbols(const oc_case *c, char letter);
bool oc_tensor_has_symbols(const oc_tensor *tensor);

/* Gives each dim of size 1 the stride that unsqueeze would, or else an odd one. Returns whether any
 * changed. */
bool oc_tensor_reset_idle_strides(oc_tensor *tensor, bool makes_odd);

/* How one stride follows from a dim inside it:
 * stride[dim] = stride[inner] * (size[inner] * factor + padding) + remainder. */
typedef struct {
    int dim, inner;
    int64_t factor, padding, remainder;
} oc_stride_step;

/* The steps that keep the order and the gaps of a layout as its sizes change, innermost first.
 * Other strides stay as they are. Returns the number of steps. */
int oc_tensor_stride_recipe(const oc_tensor *tensor, oc_stride_step steps[OC_MAX_RANK]);

/* Listed values repeat along a dim that grows. NULL where a size would be negative or too large, a
 * view would leave its storage, or other inputs would overlap than before. */
oc_case *oc_case_resize(const oc_case *c, const GArray *bindings);
