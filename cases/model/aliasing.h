/* Inputs that are views of another input's storage: f32[2]{base=x}. */
#pragma once

#include "cases/model/case.h"

/* The input whose storage a tensor value has, which is mostly the value itself. */
const oc_value *oc_input_owner(const oc_case *c, const oc_value *input);

/* Whether the view addresses nothing outside the storage that is made for its base. */
bool oc_view_fits(const oc_tensor *view, const oc_tensor *base);

/* Whether autograd must not know the view as one. It has its own `grad` and lazy bits, and autograd
 * expects a base to hold every element of its views. */
bool oc_view_is_detached(const oc_tensor *view, const oc_tensor *base);

/* Gives a view of the case a storage of its own, and lists the values that it had. False where it
 * gets default values instead: they are too many, or the lazy bits of its base are others. */
bool oc_view_untie(oc_arena *arena, const oc_case *c, oc_tensor *view, int most_listed);
