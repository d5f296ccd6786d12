/* The one GError domain. A code says whose fault it is, and so picks the exit code. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define OC_ERROR oc_error_quark()

typedef enum {
    OC_ERROR_INPUT,       /* bad usage or a bad file */
    OC_ERROR_ENVIRONMENT, /* the harness or its surroundings failed */
    OC_ERROR_IMPORT,      /* torch or a --load module does not import */
    OC_ERROR_UNSUPPORTED, /* this PyTorch build cannot run the case */
} oc_error_code;

GQuark oc_error_quark(void);

/* Sets *error and returns false, so that `return oc_fail(...)` ends a function. */
bool oc_fail(GError **error, oc_error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);
