/* What the store keeps of the lines that a run with feedback has reached. */
#pragma once

#include "reports/store/store.h"

typedef struct {
    const char *file, *function;
    const char *reached; /* a JSON array of line numbers */
    int line, lines;     /* where the function starts, and how many of its lines have code */
    int reached_count;   /* only when read */
} oc_function_reach;

/* Adds to the lines that are stored. */
bool oc_store_add_reach(oc_store *store, int64_t run, const oc_function_reach *row, GError **error);
/* oc_function_reach values by file and line. The array owns their texts. */
GArray *oc_store_reach(oc_store *store, int64_t run, GError **error);
