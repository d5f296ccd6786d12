/* Another way to make the same call, or to differentiate it. Its text is a JSON list: the name of a
 * function of the lane's runner, and that function's options. */
#pragma once

#include <glib.h>

/* Findings of different families have different ids. */
typedef enum {
    OC_FAMILY_NONE, /* for NULL, and for a text that is no respelling */
    OC_FAMILY_LAYOUT,
    OC_FAMILY_FORM,
    OC_FAMILY_ELEMENTS,
    OC_FAMILY_BATCH, /* the same call only for an operator whose rows are independent */
    OC_FAMILY_VMAP,
    OC_FAMILY_PRECISION,
    OC_FAMILY_KERNEL,
    OC_FAMILY_BACKWARD,
    OC_FAMILY_FORWARD,
    OC_FAMILY_REVERSE_OVER_REVERSE,
    OC_FAMILY_FORWARD_OVER_REVERSE,
    OC_FAMILY_FORWARD_OVER_FORWARD,
} oc_family;

/* An interned text. The format gives what stands between the brackets, with ' for ". */
const char *oc_respelling_new(const char *format, ...) G_GNUC_PRINTF(1, 2);

oc_family oc_respelling_family(const char *text);
const char *oc_family_name(oc_family family);

/* "with input 1 transposed", or as a Python list that starts with the function. Both are NULL for a
 * text that is no respelling. */
char *oc_respelling_in_words(const char *text);
char *oc_respelling_in_python(const char *text);
