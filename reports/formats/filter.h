/* Narrows listings by --ops, --kind and --lanes. */
#pragma once

#include "reports/store/store.h"

/* Each is a comma-separated list, or NULL to let everything through. */
typedef struct {
    char *ops;
    char *kinds;
    char *lanes;              /* "fake" or "fake@cpu" */
    const char *lanes_of_run; /* no filter: it says which types of device `lanes` may name */
} oc_filter;

/* These drop from the list what the filter leaves out. A name that is no kind or lane, or a glob
 * that matches no operator of the run, is an input error. */
bool oc_filter_findings(const oc_filter *filter, GPtrArray *findings, const GPtrArray *op_counts,
                        GError **error);
bool oc_filter_op_counts(const oc_filter *filter, GPtrArray *op_counts, GError **error);

/* The same for --impact, whose names are checked when it is read. */
void oc_filter_impacts(oc_impacts impacts, GPtrArray *findings);
