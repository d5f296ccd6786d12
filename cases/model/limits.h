/* How large a case may be. docs/cases.md lists these, and oc_case_check_limits applies them. */
#pragma once

#include "cases/base/error.h"
#include "cases/model/case.h"

enum {
    OC_MAX_NESTING = 64,
    OC_MAX_CASE_TEXT_BYTES = 1 << 20,
    OC_MAX_CASE_TENSOR_BYTES = 1 << 30,
    OC_MAX_SYMBOL_NUMBER = 999999,
    OC_MAX_CASE_FILE_BYTES = 64 << 20,
};

/* Adds the tensor to a case's running total, which starts at 0. Fails past the limit. */
bool oc_limits_add_tensor(const oc_tensor *tensor, int64_t *total_bytes, GError **error);
/* That total for a whole case, or INT64_MAX past the limit. */
int64_t oc_limits_count_bytes(const oc_case *c);
/* Each list, call and index is one level. */
bool oc_limits_check_nesting(const oc_value *value, GError **error);
