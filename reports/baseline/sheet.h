/* Reads a table as spreadsheets save it: in any encoding of text_file.h, separated by commas,
 * semicolons, tabs or bars, with the header on any line and blank rows anywhere. */
#pragma once

#include "cases/base/error.h"

typedef struct {
    int line; /* where the row starts */
    GPtrArray *cells;
    const char
        *damage; /* NULL, or why the row is not CSV; the cells are then a guess at its line */
} oc_sheet_row;

/* Returns oc_sheet_row pointers: the header, which is the first line that has all of `columns` in
 * any letter case, then the other rows in order. Those above the header may be titles, or data that
 * a sort put there. Errors read "FILE:LINE: ...". */
GPtrArray *oc_sheet_read(const char *path, const char *const *columns, GError **error);
/* Fails for a row with a filled cell beyond the last column of the header. */
bool oc_sheet_check_width(const oc_sheet_row *header, const oc_sheet_row *row, GError **error);

/* A cell that holds a name: in lower case, without the blanks around it. */
char *oc_sheet_keyword(const char *cell);
/* The same in its own letter case. */
char *oc_sheet_trim(const char *cell);
/* A lane is a keyword, but the name of its backend keeps its letter case. */
char *oc_sheet_lane(const char *cell);
