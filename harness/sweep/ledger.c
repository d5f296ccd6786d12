#include "harness/sweep/ledger.h"

#include <string.h>

static int compare_sequences(const oc_stretch *a, const oc_stretch *b)
{
    return a->track != b->track ? a->track - b->track : strcmp(a->op, b->op);
}

static int by_first_case(const void *left, const void *right)
{
    const oc_stretch *a = left, *b = right;
    int order = compare_sequences(a, b);
    return order ? order : (a->first > b->first) - (a->first < b->first);
}

void oc_ledger_tidy(GArray *stretches)
{
    g_array_sort(stretches, by_first_case);
    guint kept = 0;
    for (guint i = 0; i < stretches->len; i++) {
        oc_stretch next = g_array_index(stretches, oc_stretch, i);
        oc_stretch *last = kept ? &g_array_index(stretches, oc_stretch, kept - 1) : NULL;
        if (last && compare_sequences(last, &next) == 0 && last->end == next.first)
            last->end = next.end;
        else
            g_array_index(stretches, oc_stretch, kept++) = next;
    }
    g_array_set_size(stretches, kept);
}

/* Zero for stretches that overlap. */
static int by_position(const void *left, const void *right)
{
    const oc_stretch *a = left, *b = right;
    int order = compare_sequences(a, b);
    return order ? order : (a->first >= b->end) - (a->end <= b->first);
}

static const oc_stretch *find(const GArray *stretches, const oc_stretch *one_case)
{
    guint at;
    return g_array_binary_search((GArray *)stretches, one_case, by_position, &at)
               ? &g_array_index(stretches, oc_stretch, at)
               : NULL;
}

bool oc_ledger_has(const GArray *stretches, const oc_stretch *one_case)
{
    return find(stretches, one_case) != NULL;
}

int64_t oc_ledger_lead(const GArray *stretches, int track, const char *op)
{
    const oc_stretch *lead = find(stretches, &(oc_stretch){track, op, 0, 1});
    return lead ? lead->end : 0;
}
