#include "cases/model/limits.h"

#include "cases/notation/notation.h"

#include <string.h>

/* An expanded tensor costs its elements once a kernel copies it, and a sliced one its storage. */
static int64_t charged_elements(const oc_tensor *tensor)
{
    int64_t storage = tensor->base ? 0 : oc_layout_storage(&tensor->layout);
    return MAX(oc_layout_numel(&tensor->layout), storage);
}

bool oc_limits_add_tensor(const oc_tensor *tensor, int64_t *total_bytes, GError **error)
{
    if (tensor->layout.rank > OC_MAX_RANK)
        return oc_fail(error, OC_ERROR_INPUT, "expected at most %d dims", OC_MAX_RANK);
    int64_t elements = charged_elements(tensor);
    int64_t width = oc_dtype_describe(tensor->dtype)->bytes;
    if (elements > (OC_MAX_CASE_TENSOR_BYTES - *total_bytes) / width)
        return oc_fail(error, OC_ERROR_INPUT, "expected at most %d GiB of tensors in one case",
                       OC_MAX_CASE_TENSOR_BYTES >> 30);
    *total_bytes += elements * width;
    return true;
}

static bool add_tensors(const oc_case *c, int64_t *total_bytes, GError **error)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++)
        if (!oc_limits_add_tensor(((const oc_value *)tensors->pdata[i])->tensor, total_bytes,
                                  error))
            return false;
    return true;
}

int64_t oc_limits_count_bytes(const oc_case *c)
{
    int64_t total_bytes = 0;
    return add_tensors(c, &total_bytes, NULL) ? total_bytes : INT64_MAX;
}

static bool nests_within(const oc_value *value, int levels)
{
    for (int i = 0; i < value->count; i++)
        if (levels == 0 || !nests_within(value->items[i], levels - 1))
            return false;
    return true;
}

bool oc_limits_check_nesting(const oc_value *value, GError **error)
{
    return nests_within(value, OC_MAX_NESTING) ||
           oc_fail(error, OC_ERROR_INPUT, "expected at most %d levels of nesting", OC_MAX_NESTING);
}

/* Whatever follows a name to its call recurses through the indices on the way. */
static bool check_named_indices(const oc_case *c, GError **error)
{
    g_autoptr(GHashTable) by_name = c->count > 1 ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (int i = 0; by_name && i < c->count; i++) {
        const oc_value *value = c->statements[i].value;
        int indices = 0;
        for (; value->kind == OC_VALUE_ITEM; value = value->items[0])
            indices++;
        if (value->kind == OC_VALUE_NAME)
            indices += GPOINTER_TO_INT(g_hash_table_lookup(by_name, value->text));
        if (indices > OC_MAX_NESTING)
            return oc_fail(error, OC_ERROR_INPUT,
                           "expected at most %d levels of indices, through all names",
                           OC_MAX_NESTING);
        if (c->statements[i].name)
            g_hash_table_insert(by_name, (char *)c->statements[i].name, GINT_TO_POINTER(indices));
    }
    return true;
}

/* Judges run every prefix of a failing chain, and look names up one by one. */
static bool check_length(const oc_case *c, GError **error)
{
    enum { MOST_STEPS = 256 };
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    return (c->count <= MOST_STEPS && calls->len <= MOST_STEPS) ||
           oc_fail(error, OC_ERROR_INPUT, "expected at most %d statements and as many calls",
                   MOST_STEPS);
}

bool oc_case_check_limits(const oc_case *c, GError **error)
{
    for (int i = 0; i < c->count; i++)
        if (!oc_limits_check_nesting(c->statements[i].value, error))
            return false;
    for (int i = 0; c->returns && i < c->returns->count; i++)
        if (!oc_limits_check_nesting(c->returns->items[i], error))
            return false;
    if (!check_named_indices(c, error) || !check_length(c, error))
        return false;

    int64_t total_bytes = 0;
    if (!add_tensors(c, &total_bytes, error))
        return false;

    /* Cases are stored in canonical form, which can be longer than what was typed. */
    g_autofree char *text = oc_case_print(c);
    return strlen(text) <= OC_MAX_CASE_TEXT_BYTES ||
           oc_fail(error, OC_ERROR_INPUT, "expected a case of at most %d MiB in canonical form",
                   OC_MAX_CASE_TEXT_BYTES >> 20);
}
