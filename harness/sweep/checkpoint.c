#include "harness/sweep/checkpoint.h"

#include <string.h>

static int compare_sequences(const oc_case_range *a, const oc_case_range *b)
{
    return a->track != b->track ? a->track - b->track : strcmp(a->op, b->op);
}

static int by_first_case(const void *left, const void *right)
{
    const oc_case_range *a = left, *b = right;
    int order = compare_sequences(a, b);
    return order ? order : (a->first > b->first) - (a->first < b->first);
}

void oc_checkpoint_tidy(GArray *ranges)
{
    g_array_sort(ranges, by_first_case);
    guint kept = 0;
    for (guint i = 0; i < ranges->len; i++) {
        oc_case_range next = g_array_index(ranges, oc_case_range, i);
        oc_case_range *last = kept ? &g_array_index(ranges, oc_case_range, kept - 1) : NULL;
        if (last && compare_sequences(last, &next) == 0 && last->end == next.first)
            last->end = next.end;
        else
            g_array_index(ranges, oc_case_range, kept++) = next;
    }
    g_array_set_size(ranges, kept);
}

/* Zero for ranges that overlap. */
static int by_position(const void *left, const void *right)
{
    const oc_case_range *a = left, *b = right;
    int order = compare_sequences(a, b);
    return order ? order : (a->first >= b->end) - (a->end <= b->first);
}

static const oc_case_range *find(const GArray *ranges, const oc_case_range *one_case)
{
    guint at;
    return g_array_binary_search((GArray *)ranges, one_case, by_position, &at)
               ? &g_array_index(ranges, oc_case_range, at)
               : NULL;
}

bool oc_checkpoint_has(const GArray *ranges, const oc_case_range *one_case)
{
    return find(ranges, one_case) != NULL;
}

int64_t oc_checkpoint_lead(const GArray *ranges, int track, const char *op)
{
    const oc_case_range *lead = find(ranges, &(oc_case_range){track, op, 0, 1});
    return lead ? lead->end : 0;
}
