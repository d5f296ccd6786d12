/* An operator's floor: the few cases that a counted sweep always takes through a lane. They are
 * picked so that between them they use each optional argument, on values that would show an error.
 */
#pragma once

#include "cases/generate/generator.h"

enum { OC_LARGEST_FLOOR = 8 };

/* It follows from the schema alone, so a sweep knows its size before it makes a case. */
int oc_floor_size(const oc_op *op, oc_flavour flavour);

/* Says whether eager takes a case that no rule vouches for. */
typedef bool oc_case_filter(const oc_case *c, void *data);

typedef struct {
    oc_case *cases[OC_LARGEST_FLOOR]; /* all NULL where oc_generate makes none */
    const char *faults[OC_LARGEST_FLOOR];
} oc_floor;

/* Makes oc_floor_size cases. Of the generator's flavour, only the kind of symbol counts. */
oc_floor oc_floor_generate(const oc_generator *generator, const oc_op *op, oc_case_filter *filter,
                           void *data);
void oc_floor_clear(oc_floor *floor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oc_floor, oc_floor_clear)
