/* What a vendor declares of their backend or device. reports/baseline/vendor_file.h reads it. */
#pragma once

#include "cases/model/case.h"

#include <jansson.h>

typedef enum {
    OC_ASPECT_SUPPORT,
    OC_ASPECT_TOLERANCE,
    OC_ASPECT_STRIDES,
    OC_ASPECT_COUNT
} oc_aspect;

/* One thing that a line of the file says, for one glob and one dtype. */
typedef struct {
    int line;
    oc_aspect aspect;
    const char *glob, *reason; /* interned */
    int dtype;                 /* an oc_dtype, or OC_ANY_DTYPE */
    bool is_yes;               /* it is supported; strides count */
    double relative, absolute;
} oc_declaration;

enum { OC_ANY_DTYPE = -1 };

/* As the settings of a run hold it. */
json_t *oc_declaration_to_json(const oc_declaration *declaration);
/* oc_declaration values. It leaves out what is damaged, and `stored` may be NULL. */
GArray *oc_declarations_from_json(const json_t *stored);

bool oc_declaration_covers(const oc_declaration *declaration, const char *op);
/* The one with the longest glob, and then the one that names the dtype; or NULL. `declarations`
 * may be NULL. */
const oc_declaration *oc_declarations_find(const GArray *declarations, oc_aspect aspect,
                                           const char *op, oc_dtype dtype);
