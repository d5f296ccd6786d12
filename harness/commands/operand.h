/* The CASE|ID operand: a case as typed, or a stored finding with the settings of its run. */
#pragma once

#include "harness/run/subject.h"
#include "reports/store/store.h"

typedef struct {
    GPtrArray *cases; /* the one oc_listed_case */
    const oc_case *c;
    oc_finding *finding; /* these three are NULL for a typed case */
    oc_run *run;
    char *lane; /* "fake@cpu" */
} oc_operand;

/* Refuses a finding whose run needs more than the user has consented to. */
oc_operand *oc_operand_read(const char *text, GError **error);
void oc_operand_free(oc_operand *operand);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_operand, oc_operand_free)

/* Starts PyTorch as the finding's run did, for the finding's lane, unless options say otherwise. */
oc_subject *oc_operand_start_subject(const oc_operand *operand, GError **error);
