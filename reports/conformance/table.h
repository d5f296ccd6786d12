/* The conformance tables of a run: for each backend or device, operators by dtypes. */
#pragma once

#include "reports/store/snapshot.h"

typedef struct {
    int64_t counts[OC_NOT_TRIED]; /* of cases, by their conformity */
    GPtrArray *ids;               /* of its findings; NULL without any */
} oc_cell;

typedef struct {
    const oc_op_counts *op;
    oc_cell *cells; /* one for each dtype; NULL if none was tried */
} oc_table_row;

/* It borrows from its snapshot. */
typedef struct {
    char *target; /* "compile:NAME@cpu" */
    bool is_vendors;
    guint row_count; /* every operator that the run chose, by name */
    oc_table_row *rows;
    int core, passing_core;
} oc_table;

/* oc_table pointers, the vendors' first. */
GPtrArray *oc_tables_of(const oc_snapshot *snapshot);

oc_conformity oc_table_cell_state(const oc_table_row *row, oc_dtype dtype);
/* A row passes if a cell does, and every other cell passes, was not tried or is a declared gap. */
oc_conformity oc_table_row_state(const oc_table_row *row);
/* NULL for an operator that the run did not choose. */
const oc_table_row *oc_table_find_row(const oc_table *table, const char *op);
/* "12 of 193 core overloads pass (6%)". */
char *oc_table_print_share(const oc_table *table);
/* A bit for each dtype that gets a column: the common ones, and any other that was tried. */
unsigned oc_tables_columns(const GPtrArray *tables);

/* A sentence for each line of the vendor's file that covered cases, none of which needed it. */
GPtrArray *oc_needless_declarations(const oc_snapshot *snapshot);
