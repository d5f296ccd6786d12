/* Runs a script or OpInfo's samples in the user's interpreter, and writes the distinct operator
 * calls as cases while they come, so that a failure loses none. */
#pragma once

#include "cases/base/error.h"
#include "cases/base/globs.h"

typedef struct {
    char **script; /* its path and arguments, then NULL; NULL for OpInfo */
    oc_globs *ops;
    /* Opened at the first case. NULL is stdout, and sends what the script prints to stderr. */
    const char *output;
    int window; /* the most calls of a program that is written too, or 0 for none */
} oc_capture;

/* Sets `*cases` even where it fails. */
bool oc_capture_calls(const oc_capture *capture, int *cases, GError **error);
