#include "cases/learn/distance.h"

#include "cases/model/call.h"
#include "cases/model/elements.h"

#include <string.h>

enum { MOST_COMPARED = 4096 };

static bool have_same_values(const oc_tensor *a, const oc_tensor *b)
{
    if (!oc_tensor_has_values(b))
        return !oc_tensor_has_values(a);
    for (int64_t i = 0; i < MIN(oc_layout_numel(&a->layout), MOST_COMPARED); i++) {
        oc_value x = oc_tensor_element(a, 0, i), y = oc_tensor_element(b, 0, i);
        if (!oc_numbers_are_same(&x, &y))
            return false;
    }
    return true;
}

static void note(GPtrArray *differences, bool differs, const char *what, const char *name)
{
    g_autofree char *words = g_strdup_printf("the %s of %s", what, name);
    if (differs && !g_ptr_array_find_with_equal_func(differences, words, g_str_equal, NULL))
        g_ptr_array_add(differences, g_steal_pointer(&words));
}

static void compare_tensors(const oc_tensor *a, const oc_tensor *b, const char *name,
                            GPtrArray *differences)
{
    size_t bytes = sizeof(int64_t) * (size_t)a->layout.rank;
    bool has_rank = a->layout.rank == b->layout.rank;
    bool has_sizes = has_rank && memcmp(a->layout.size, b->layout.size, bytes) == 0;
    note(differences, a->dtype != b->dtype, "dtype", name);
    note(differences, !has_sizes, has_rank ? "sizes" : "rank", name);
    bool has_strides =
        has_sizes ? memcmp(a->layout.stride, b->layout.stride, bytes) == 0
                  : oc_layout_is_contiguous(&a->layout) == oc_layout_is_contiguous(&b->layout);
    note(differences, !has_strides || (has_sizes && a->layout.offset != b->layout.offset), "layout",
         name);
    note(differences, a->conj != b->conj || a->neg != b->neg, "conj or neg bit", name);
    note(differences, has_sizes && !have_same_values(a, b), "values", name);
}

static void compare(const oc_case *c, const oc_value *a, const oc_value *b, const char *name,
                    GPtrArray *differences)
{
    a = oc_case_resolve(c, a);
    if (a->tensor && b->tensor)
        compare_tensors(a->tensor, b->tensor, name, differences);
    else if (a->kind != b->kind || a->count != b->count || !oc_numbers_are_same(a, b) ||
             g_strcmp0(a->text, b->text) != 0)
        note(differences, true, "value", name);
    else
        for (int i = 0; i < a->count; i++)
            compare(c, a->items[i], b->items[i], name, differences);
}

static GPtrArray *list_differences(const oc_op *op, const oc_case *c, const oc_value *call,
                                   const oc_value *example)
{
    GPtrArray *differences = g_ptr_array_new_with_free_func(g_free);
    g_autofree oc_value **ours = g_new0(oc_value *, op->parameter_count);
    g_autofree oc_value **theirs = g_new0(oc_value *, op->parameter_count);
    oc_call_bind(op, call, ours, NULL);
    oc_call_bind(op, example, theirs, NULL);
    for (int p = 0; p < op->parameter_count; p++) {
        const oc_value *usual = op->parameters[p].default_value;
        const oc_value *a = ours[p] ? ours[p] : usual, *b = theirs[p] ? theirs[p] : usual;
        if (a && b)
            compare(c, a, b, op->parameters[p].name, differences);
    }
    return differences;
}

char *oc_distance_in_words(const oc_op *op, const oc_case *c, const oc_value *call,
                           const GPtrArray *examples)
{
    if (!examples)
        return NULL;
    GPtrArray *nearest = NULL;
    for (guint i = 0; i < examples->len; i++) {
        GPtrArray *differences = list_differences(op, c, call, examples->pdata[i]);
        bool is_nearer = !nearest || differences->len < nearest->len;
        GPtrArray *farther = is_nearer ? nearest : differences;
        nearest = is_nearer ? differences : nearest;
        if (farther)
            g_ptr_array_unref(farther);
    }
    if (!nearest)
        return NULL;
    GString *words = g_string_new(nearest->len ? "The call differs from the nearest example in "
                                               : "The call is one of the examples");
    for (guint i = 0; i < nearest->len; i++)
        g_string_append_printf(words, "%s%s",
                               i == 0                 ? ""
                               : i + 1 < nearest->len ? ", "
                                                      : " and ",
                               (char *)nearest->pdata[i]);
    g_ptr_array_unref(nearest);
    return g_string_free(g_string_append_c(words, '.'), false);
}
