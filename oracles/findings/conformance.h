/* How one case fared on a backend or a device, for the conformance table. */
#pragma once

#include "cases/model/catalog.h"
#include "oracles/lanes/target.h"

/* In order of weight: the first that a cell has speaks for it. Databases hold the names. */
typedef enum {
    OC_FAILS,
    OC_DECLARED, /* unsupported, as the vendor's file says */
    OC_FALLS_BACK,
    OC_UNSUPPORTED, /* as the backend's own error says */
    OC_PASSES,
    OC_NOT_TRIED,
    /* These two are about a line of the vendor's file, and about no cell. */
    OC_LINE_NEEDED,
    OC_LINE_APPLIED,
    OC_CONFORMITY_COUNT,
} oc_conformity;

extern const char *const oc_conformity_names[OC_CONFORMITY_COUNT];

/* Whether the target is the work of a vendor: a backend that the user names, or a device. */
bool oc_target_is_vendors(oc_target target);
/* Whether it has a conformance table. */
bool oc_target_has_table(oc_target target);

/* The column of a case: the dtype of its first tensor other than a condition. */
oc_dtype oc_case_column(const oc_catalog *catalog, const oc_case *c);
/* Whether it is one call whose other tensors have that dtype too, or are masks or indices. */
bool oc_case_fills_one_cell(const oc_catalog *catalog, const oc_case *c);
/* A bit for each dtype that the case names. */
unsigned oc_case_dtypes(const oc_case *c);
