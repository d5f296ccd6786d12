#include "reports/repro/public.h"

#include "cases/model/aliasing.h"
#include "cases/model/elements.h"
#include "reports/repro/python.h"

#include <inttypes.h>

enum { MOST_LISTED_ELEMENTS = 16, PERIOD = 251, CUBES_OVERFLOW_AT = 1 << 21 };

static void write_ints(GString *out, const int64_t *ints, int count)
{
    g_string_append_c(out, '(');
    for (int i = 0; i < count; i++)
        g_string_append_printf(out, "%s%" PRId64, i ? ", " : "", ints[i]);
    g_string_append(out, count == 1 ? ",)" : ")");
}

/* In the class of its dtype, so that float32 and int64 need no name. */
static void write_number(GString *out, oc_value number, oc_dtype dtype)
{
    if (oc_dtype_describe(dtype)->class == OC_CLASS_FLOAT && number.kind <= OC_VALUE_INT)
        number = (oc_value){OC_VALUE_FLOAT, .real = (double)number.integer};
    g_autoptr(GString) text = g_string_new(NULL);
    oc_python_literal(text, &number);
    g_string_replace(text, "inf", "torch.inf", 0);
    g_string_replace(text, "nan", "torch.nan", 0);
    g_string_append(out, text->str);
}

static void write_elements(GString *out, const oc_tensor *tensor, int position, int dim,
                           int64_t *index)
{
    if (dim == tensor->layout.rank) {
        write_number(out, oc_tensor_element(tensor, position, (*index)++), tensor->dtype);
        return;
    }
    g_string_append_c(out, '[');
    for (int64_t i = 0; i < tensor->layout.size[dim]; i++)
        write_elements(g_string_append(out, i ? ", " : ""), tensor, position, dim + 1, index);
    g_string_append_c(out, ']');
}

/* The default values of probe/tensors.py, in one expression. */
static void write_formula(GString *out, const oc_tensor *tensor, int position)
{
    const oc_dtype_info *dtype = oc_dtype_describe(tensor->dtype);
    int64_t seed = tensor->seed == OC_SEED_BY_POSITION ? position : tensor->seed;
    int64_t start = (17 * (seed % PERIOD) + 7) % PERIOD;
    int64_t end = start + oc_layout_numel(&tensor->layout);
    g_autofree char *range = g_strdup_printf("torch.arange(%" PRId64 ", %" PRId64 ")", start, end);
    g_autofree char *k = g_strdup_printf(
        end > CUBES_OVERFLOW_AT ? "(%s %% 251) ** 3 %% 251" : "%s ** 3 %% 251", range);
    if (dtype->class == OC_CLASS_COMPLEX)
        g_string_append_printf(
            out, "torch.complex(%s / 32 - 251 / 64, 249 / 64 - %s * 3 %% 251 / 32)", k, k);
    else if (dtype->class == OC_CLASS_FLOAT)
        g_string_append_printf(out, "(%s / 32 - 251 / 64)", k);
    else
        g_string_append_printf(out, "(%s %% %s)", k,
                               dtype->class == OC_CLASS_BOOL ? "2"
                               : dtype->is_signed            ? "19 - 9"
                                                             : "19");
    if (tensor->layout.rank > 1)
        write_ints(g_string_append(out, ".view"), tensor->layout.size, tensor->layout.rank);
    if (tensor->dtype != OC_F32 && tensor->dtype != OC_I64)
        g_string_append_printf(out, ".to(torch.%s)", dtype->torch_name);
}

static void write_file(GString *out, const oc_tensor *tensor)
{
    g_autofree char *path = oc_python_text(tensor->file);
    g_string_append_printf(out,
                           "(v := torch.frombuffer(bytearray(open(%s, 'rb').read()), "
                           "dtype=torch.float64))[torch.arange(%" PRId64 ") %% len(v)].view(",
                           path, oc_layout_numel(&tensor->layout));
    write_ints(out, tensor->layout.size, tensor->layout.rank);
    g_string_append_printf(out, ").to(torch.%s)", oc_dtype_describe(tensor->dtype)->torch_name);
}

static void write_values(GString *out, const oc_tensor *tensor, int position)
{
    const oc_layout *layout = &tensor->layout;
    bool names_dtype = tensor->dtype != OC_F32 && tensor->dtype != OC_I64;
    if (oc_layout_is_empty(layout)) {
        write_ints(g_string_append(out, "torch.empty("), layout->size, layout->rank);
        names_dtype = tensor->dtype != OC_F32;
    } else if (tensor->fill) {
        write_ints(g_string_append(out, "torch.full("), layout->size, layout->rank);
        write_number(g_string_append(out, ", "), *tensor->fill, tensor->dtype);
    } else if (tensor->data || oc_layout_numel(layout) <= MOST_LISTED_ELEMENTS) {
        write_elements(g_string_append(out, "torch.tensor("), tensor, position, 0, &(int64_t){0});
    } else if (tensor->file) {
        write_file(out, tensor);
        return;
    } else {
        write_formula(out, tensor, position);
        return;
    }
    if (names_dtype)
        g_string_append_printf(out, ", dtype=torch.%s",
                               oc_dtype_describe(tensor->dtype)->torch_name);
    g_string_append_c(out, ')');
}

static void write_view(GString *out, const oc_layout *layout, const int64_t *size)
{
    write_ints(g_string_append(out, ".as_strided("), size, layout->rank);
    write_ints(g_string_append(out, ", "), layout->stride, layout->rank);
    if (layout->offset)
        g_string_append_printf(out, ", %" PRId64, layout->offset);
    g_string_append_c(out, ')');
}

/* An expanded dim is written once, and then expanded. */
static void lay_out(GString *out, const oc_tensor *tensor, const char *device)
{
    const oc_layout *layout = &tensor->layout;
    g_autoptr(GString) values = g_string_new(out->str), firsts = g_string_new(NULL);
    int64_t size[OC_MAX_RANK];
    bool is_expanded = false;
    for (int d = 0; d < layout->rank; d++) {
        size[d] = layout->stride[d] ? layout->size[d] : MIN(layout->size[d], 1);
        is_expanded |= size[d] != layout->size[d];
        g_string_append_printf(firsts, "%s%s", d ? ", " : "[",
                               size[d] < layout->size[d] ? ":1" : ":");
    }
    g_string_printf(out, "torch.zeros(%" PRId64, oc_layout_storage(layout));
    if (tensor->dtype != OC_F32)
        g_string_append_printf(out, ", dtype=torch.%s",
                               oc_dtype_describe(tensor->dtype)->torch_name);
    if (device)
        g_string_append_printf(out, ", device=\"%s\"", device);
    write_view(g_string_append_c(out, ')'), layout, size);
    g_string_append_printf(out, ".copy_(%s%s%s)", values->str, is_expanded ? firsts->str : "",
                           is_expanded ? "]" : "");
    if (is_expanded)
        write_ints(g_string_append(out, ".expand"), layout->size, layout->rank);
}

char *oc_public_tensor(const oc_public_case *of, guint place)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(of->c, OC_VALUE_TENSOR);
    guint position = g_array_index(of->used, guint, place), owner = position;
    const oc_tensor *tensor = oc_public_input(of, place);
    const char *device = tensor->stays_on_cpu || g_str_equal(of->device, "cpu") ? NULL : of->device;
    GString *out = g_string_new(NULL);
    /* With a view among them, every input is used, so a position is a place. */
    g_ptr_array_find(tensors, oc_input_owner(of->c, tensors->pdata[position]), &owner);
    if (owner != position) {
        g_string_printf(out, "x%u", owner);
        write_view(out, &tensor->layout, tensor->layout.size);
        g_string_append(out,
                        oc_view_is_detached(tensor, oc_public_input(of, owner)) ? ".detach()" : "");
        return g_string_free(out, false);
    }
    write_values(out, tensor, (int)position);
    g_string_append(out, tensor->conj ? ".conj_physical()" : "");
    if (!oc_layout_has_default_strides(&tensor->layout) || tensor->layout.offset)
        lay_out(out, tensor, device);
    else if (device)
        g_string_append_printf(out, ".to(\"%s\")", device);
    g_string_append(out, tensor->conj ? ".conj()" : "");
    /* The imaginary part of a conjugate is the one public way to a negative bit. */
    if (tensor->neg)
        g_string_append(g_string_prepend(out, "("), " * -1j).conj().imag");
    return g_string_free(out, false);
}
