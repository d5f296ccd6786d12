#include "cases/model/dtype.h"

#include <glib.h>

static const oc_dtype_info dtypes[OC_DTYPE_COUNT] = {
    [OC_BOOL] = {"bool", "bool", 1, OC_CLASS_BOOL, false},
    [OC_U8] = {"u8", "uint8", 1, OC_CLASS_INT, false},
    [OC_I8] = {"i8", "int8", 1, OC_CLASS_INT, true},
    [OC_I16] = {"i16", "int16", 2, OC_CLASS_INT, true},
    [OC_I32] = {"i32", "int32", 4, OC_CLASS_INT, true},
    [OC_I64] = {"i64", "int64", 8, OC_CLASS_INT, true},
    [OC_F16] = {"f16", "float16", 2, OC_CLASS_FLOAT, true},
    [OC_BF16] = {"bf16", "bfloat16", 2, OC_CLASS_FLOAT, true},
    [OC_F32] = {"f32", "float32", 4, OC_CLASS_FLOAT, true},
    [OC_F64] = {"f64", "float64", 8, OC_CLASS_FLOAT, true},
    [OC_C64] = {"c64", "complex64", 8, OC_CLASS_COMPLEX, true},
    [OC_C128] = {"c128", "complex128", 16, OC_CLASS_COMPLEX, true},
    [OC_C32] = {"c32", "complex32", 4, OC_CLASS_COMPLEX, true},
    [OC_U16] = {"u16", "uint16", 2, OC_CLASS_INT, false},
    [OC_U32] = {"u32", "uint32", 4, OC_CLASS_INT, false},
    [OC_U64] = {"u64", "uint64", 8, OC_CLASS_INT, false},
    [OC_F8E4M3FN] = {"f8e4m3fn", "float8_e4m3fn", 1, OC_CLASS_FLOAT, true},
    [OC_F8E5M2] = {"f8e5m2", "float8_e5m2", 1, OC_CLASS_FLOAT, true},
    [OC_F8E4M3FNUZ] = {"f8e4m3fnuz", "float8_e4m3fnuz", 1, OC_CLASS_FLOAT, true},
    [OC_F8E5M2FNUZ] = {"f8e5m2fnuz", "float8_e5m2fnuz", 1, OC_CLASS_FLOAT, true},
    [OC_F8E8M0FNU] = {"f8e8m0fnu", "float8_e8m0fnu", 1, OC_CLASS_FLOAT, false},
};

static const struct {
    const char *name;
    oc_dtype dtype;
} torch_aliases[] = {
    {"short", OC_I16}, {"int", OC_I32},    {"long", OC_I64},
    {"half", OC_F16},  {"float", OC_F32},  {"double", OC_F64},
    {"chalf", OC_C32}, {"cfloat", OC_C64}, {"cdouble", OC_C128},
};

const oc_dtype_info *oc_dtype_describe(oc_dtype dtype)
{
    return &dtypes[dtype];
}

const char *oc_dtype_class_name(oc_dtype_class class)
{
    static const char *const names[] = {"bool", "int", "float", "complex"};
    return names[class];
}

bool oc_dtype_from_name(const char *name, oc_dtype *dtype)
{
    if (g_str_equal(name, "b8"))
        name = "bool";
    for (int i = 0; i < OC_DTYPE_COUNT; i++)
        if (g_str_equal(name, dtypes[i].name)) {
            *dtype = (oc_dtype)i;
            return true;
        }
    return false;
}

bool oc_dtype_from_torch_name(const char *name, oc_dtype *dtype)
{
    for (int i = 0; i < OC_DTYPE_COUNT; i++)
        if (g_str_equal(name, dtypes[i].torch_name)) {
            *dtype = (oc_dtype)i;
            return true;
        }
    for (size_t i = 0; i < G_N_ELEMENTS(torch_aliases); i++)
        if (g_str_equal(name, torch_aliases[i].name)) {
            *dtype = torch_aliases[i].dtype;
            return true;
        }
    return false;
}
