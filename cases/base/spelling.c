#include "cases/base/spelling.h"

#include <string.h>

enum { LONGEST_COMPARED = 128, MOST_SUGGESTIONS = 4, EDITS_BEYOND_BEST = 3 };

typedef struct {
    const char *name;
    int edits;
} candidate;

static int edit_distance(const char *a, const char *b)
{
    int row[LONGEST_COMPARED + 1];
    int a_length = (int)strnlen(a, LONGEST_COMPARED), b_length = (int)strnlen(b, LONGEST_COMPARED);
    for (int j = 0; j <= b_length; j++)
        row[j] = j;
    for (int i = 1; i <= a_length; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= b_length; j++) {
            int replaced = diagonal + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

static int compare_edits(const void *a, const void *b)
{
    return ((const candidate *)a)->edits - ((const candidate *)b)->edits;
}

char *oc_spelling_suggest(const char *typed, const GPtrArray *names, int most_edits)
{
    g_autoptr(GArray) close = g_array_new(false, false, sizeof(candidate));
    for (guint i = 0; i < names->len; i++) {
        candidate next = {names->pdata[i], edit_distance(typed, names->pdata[i])};
        if (next.edits <= most_edits)
            g_array_append_val(close, next);
    }
    g_array_sort(close, compare_edits);

    const candidate *best = (const candidate *)close->data;
    guint count = MIN(close->len, MOST_SUGGESTIONS);
    while (count > 1 && best[count - 1].edits > best[0].edits + EDITS_BEYOND_BEST)
        count--;
    GString *text = g_string_new(count ? "; did you mean " : "");
    for (guint i = 0; i < count; i++) {
        g_string_append(text, best[i].name);
        if (i + 1 == count)
            g_string_append_c(text, '?');
        else
            g_string_append(text, i + 2 == count ? " or " : ", ");
    }
    return g_string_free(text, false);
}
