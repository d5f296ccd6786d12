/* Reads .cases files: one case a line, with # comments. */
#pragma once

#include "cases/notation/notation.h"

typedef struct {
    oc_case *c;
    char *origin; /* "FILE:LINE" */
    bool skips_compilers;
} oc_listed_case;

/* An empty array that frees the oc_listed_case pointers put in it. */
GPtrArray *oc_case_list_new(void);

/* Appends to `list`. Stops at the first bad line, with "FILE:LINE:COLUMN: ..." as the error. */
bool oc_case_file_read(const char *path, GPtrArray *list, GError **error);
bool oc_line_is_blank_or_comment(const char *line);
