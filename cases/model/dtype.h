/* Element types, under the names that PyTorch gives them in graphs and in Python. */
#pragma once

#include <stdbool.h>

typedef enum {
    OC_BOOL,
    OC_U8,
    OC_I8,
    OC_I16,
    OC_I32,
    OC_I64,
    OC_F16,
    OC_BF16,
    OC_F32,
    OC_F64,
    OC_C64,
    OC_C128,
    /* The rest have few kernels: cases may name them, and generators leave them out. */
    OC_C32,
    OC_U16,
    OC_U32,
    OC_U64,
    OC_F8E4M3FN,
    OC_F8E5M2,
    OC_F8E4M3FNUZ,
    OC_F8E5M2FNUZ,
    OC_F8E8M0FNU,
    OC_DTYPE_COUNT,
    OC_COMMON_DTYPE_COUNT = OC_C32,
} oc_dtype;

/* In promotion order. */
typedef enum { OC_CLASS_BOOL, OC_CLASS_INT, OC_CLASS_FLOAT, OC_CLASS_COMPLEX } oc_dtype_class;

typedef struct {
    const char *name;       /* "f32" */
    const char *torch_name; /* "float32" */
    int bytes;
    oc_dtype_class class;
    bool is_signed;
} oc_dtype_info;

const oc_dtype_info *oc_dtype_describe(oc_dtype dtype);
const char *oc_dtype_class_name(oc_dtype_class class);

/* "f32", or the alias "b8". */
bool oc_dtype_from_name(const char *name, oc_dtype *dtype);
/* "float32", or an alias such as "float" or "long". */
bool oc_dtype_from_torch_name(const char *name, oc_dtype *dtype);
