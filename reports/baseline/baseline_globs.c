#include "reports/baseline/baseline_globs.h"

#include "cases/base/globs.h"

#include <string.h>

/* A glob can match only names that start with its text up to the first wildcard, its stem. */
struct oc_baseline_globs {
    GPtrArray *rows;
    GHashTable *by_stem; /* to an array of rising positions in `rows` */
    size_t longest_stem;
};

oc_baseline_globs *oc_baseline_globs_new(void)
{
    oc_baseline_globs *globs = g_new(oc_baseline_globs, 1);
    *globs = (oc_baseline_globs){
        g_ptr_array_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref)};
    return globs;
}

void oc_baseline_globs_free(oc_baseline_globs *globs)
{
    if (!globs)
        return;
    g_hash_table_unref(globs->by_stem);
    g_ptr_array_unref(globs->rows);
    g_free(globs);
}

void oc_baseline_globs_add(oc_baseline_globs *globs, const oc_baseline_row *row)
{
    guint position = globs->rows->len;
    g_ptr_array_add(globs->rows, (oc_baseline_row *)row);
    g_autofree char *lower = g_ascii_strdown(row->finding->op, -1);
    g_auto(GStrv) parts = g_strsplit(lower, ",", -1);
    for (char **part = parts; *part; part++) {
        char *stem = g_strstrip(*part);
        stem[strcspn(stem, "*?")] = '\0';
        GArray *positions = g_hash_table_lookup(globs->by_stem, stem);
        if (!positions) {
            positions = g_array_new(false, false, sizeof(guint));
            g_hash_table_insert(globs->by_stem, g_strdup(stem), positions);
        }
        g_array_append_val(positions, position);
        globs->longest_stem = MAX(globs->longest_stem, strlen(stem));
    }
}

static bool covers(const oc_baseline_row *row, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(row->finding->op, -1);
    g_autoptr(oc_globs) patterns = oc_globs_parse(lower);
    return oc_globs_match(patterns, name);
}

const oc_baseline_row *oc_baseline_globs_find(const oc_baseline_globs *globs, const char *op,
                                              oc_row_test *test, const void *data)
{
    g_autofree char *name = g_ascii_strdown(op, -1);
    g_autofree char *stem = g_strndup(name, MIN(strlen(name), globs->longest_stem));
    guint first = globs->rows->len;
    for (size_t length = strlen(stem) + 1; length-- > 0;) {
        stem[length] = '\0';
        const GArray *positions = g_hash_table_lookup(globs->by_stem, stem);
        for (guint i = 0; positions && i < positions->len; i++) {
            guint position = g_array_index(positions, guint, i);
            const oc_baseline_row *row = globs->rows->pdata[position];
            if (position < first && test(row, data) && covers(row, name))
                first = position;
        }
    }
    return first < globs->rows->len ? globs->rows->pdata[first] : NULL;
}
