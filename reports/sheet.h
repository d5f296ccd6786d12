/* Reads a table as spreadsheets save it: in any encoding of text_file.h, separated by commas,
 * semicolons, tabs or bars, with titles above the header and blank rows anywhere. */
#pragma once

#include "cases/error.h"

typedef struct {
    int line; /* where the row starts */
    GPtrArray *cells;
} oc_sheet_row;

/* The oc_sheet_row pointers from the header on, which is the first line that has all of `columns`,
 * in any letter case. Sets `*has_header`. Errors read "FILE:LINE: ...". */
GPtrArray *oc_sheet_read(const char *path, const char *const *columns, bool *has_header,
                         GError **error);

/* A cell that holds a name: in lower case, without the blanks around it. */
char *oc_sheet_keyword(const char *cell);
/* The same in its own letter case. */
char *oc_sheet_trim(const char *cell);
