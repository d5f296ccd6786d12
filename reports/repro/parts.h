/* The Python text that scripts are put together from. In the .py.in files, a line "#: NAME" opens a
 * part, and $NAME stands for a variable. A script gets only the parts that it names. */
#pragma once

#include <glib.h>

typedef struct oc_parts oc_parts;

oc_parts *oc_parts_new(void);
void oc_parts_free(oc_parts *parts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_parts, oc_parts_free)

/* The value goes in as it is: a $ inside it is not looked at. */
void oc_parts_set(oc_parts *parts, const char *variable, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
char *oc_parts_expand(const oc_parts *parts, const char *name);
/* Appends the imports and definitions that `code` uses, directly or not, in the files' order. */
void oc_parts_gather(const oc_parts *parts, const char *code, GString *standard_imports,
                     GString *torch_imports, GString *definitions);
