#include "oracles/lanes/respelling.h"

#include <jansson.h>
#include <stdbool.h>
#include <string.h>

/* $1 and $2 stand for the options. */
static const struct row {
    const char *function;
    oc_family family;
    const char *words;
} rows[] = {
    {"in_layout", OC_FAMILY_LAYOUT, "with input $1 $2"},
    {"all_in_layout", OC_FAMILY_LAYOUT, "with every input $1"},
    {"with_gradient_in_layout", OC_FAMILY_LAYOUT, "with the incoming gradient $1"},
    {"as_sibling", OC_FAMILY_FORM, "as $1"},
    {"as_in_place", OC_FAMILY_FORM, "as $1"},
    {"as_out", OC_FAMILY_FORM, "as $1"},
    {"as_functional", OC_FAMILY_FORM, "as $1"},
    {"as_foreach", OC_FAMILY_FORM, "as $1"},
    {"as_loop", OC_FAMILY_FORM, "as a loop over $1"},
    {"with_scalars_as_tensors", OC_FAMILY_FORM, "as $1"},
    {"by_elements", OC_FAMILY_ELEMENTS, "one element at a time"},
    {"in_a_long_vector", OC_FAMILY_ELEMENTS, "as the start of a long vector"},
    {"by_rows", OC_FAMILY_BATCH, "one row at a time"},
    {"among_copies", OC_FAMILY_BATCH, "repeated along dim $1"},
    {"under_vmap", OC_FAMILY_VMAP, "under vmap over dim $2 of $1"},
    {"in_wide_dtypes", OC_FAMILY_PRECISION, "in 64 bits"},
    {"on_other_threads", OC_FAMILY_KERNEL, "on another number of threads"},
    {"without_libraries", OC_FAMILY_KERNEL, "without oneDNN, NNPACK and cuDNN"},
    {"by_backward", OC_FAMILY_BACKWARD, "by the backward pass"},
    {"by_forward_mode", OC_FAMILY_FORWARD, "by forward mode"},
    {"by_reverse_over_reverse", OC_FAMILY_REVERSE_OVER_REVERSE, "by reverse over reverse"},
    {"by_forward_over_reverse", OC_FAMILY_FORWARD_OVER_REVERSE, "by forward over reverse"},
    {"by_forward_over_forward", OC_FAMILY_FORWARD_OVER_FORWARD, "by forward over forward"},
};

const char *oc_family_name(oc_family family)
{
    /* Frozen, since ids hold them. */
    static const char *const names[] = {"",
                                        "layout",
                                        "form",
                                        "elements",
                                        "batch",
                                        "vmap",
                                        "precision",
                                        "kernel",
                                        "backward",
                                        "forward",
                                        "reverse_reverse",
                                        "forward_reverse",
                                        "forward_forward"};
    return names[family];
}

const char *oc_respelling_new(const char *format, ...)
{
    va_list options;
    va_start(options, format);
    g_autofree char *items = g_strdup_vprintf(format, options);
    va_end(options);
    g_autofree char *text = g_strconcat("[", g_strdelimit(items, "'", '"'), "]", NULL);
    return g_intern_string(text);
}

static const struct row *find_row(const char *text)
{
    const char *name = text && g_str_has_prefix(text, "[\"") ? text + 2 : "";
    for (const struct row *row = rows; row < rows + G_N_ELEMENTS(rows); row++)
        if (g_str_has_prefix(name, row->function) && name[strlen(row->function)] == '"')
            return row;
    return NULL;
}

oc_family oc_respelling_family(const char *text)
{
    const struct row *row = find_row(text);
    return row ? row->family : OC_FAMILY_NONE;
}

char *oc_respelling_in_words(const char *text)
{
    const struct row *row = find_row(text);
    if (!row)
        return NULL;
    json_t *items = json_loads(text, 0, NULL);
    GString *words = g_string_new(row->words);
    for (size_t i = 1; i <= 2; i++) {
        const json_t *option = json_array_get(items, i);
        g_autofree char *number = g_strdup_printf("%d", (int)json_integer_value(option));
        g_string_replace(words, i == 1 ? "$1" : "$2",
                         json_is_string(option) ? json_string_value(option) : number, 0);
    }
    json_decref(items);
    return g_string_free(words, false);
}

char *oc_respelling_in_python(const char *text)
{
    /* A database may come from anyone, so only numbers and plain strings pass. */
    const struct row *row = find_row(text);
    if (!row ||
        !g_regex_match_simple("^\\[(?:\"[\\w .-]*\"|[-\\d, ]|\\[[\\d, ]*\\])*\\]\\z", text, 0, 0))
        return NULL;
    return g_strconcat("[", row->function, text + strlen(row->function) + 3, NULL);
}
