/* PyTorch's type promotion and broadcasting, as its documentation states them. */
#pragma once

#include "cases/rules/term.h"

/* Of a list of tensors, dtypes and numbers, passing over None; false if nothing else is in it, or
 * it holds a dtype that does not promote. */
bool oc_result_type(const oc_term *operands, oc_dtype *result);
bool oc_can_cast(oc_dtype from, oc_dtype to);

/* Widens `size`, of `*rank` dims, by `other`. False where they do not broadcast. */
bool oc_broadcast(int64_t size[OC_MAX_RANK], int *rank, const int64_t *other, int other_rank);
