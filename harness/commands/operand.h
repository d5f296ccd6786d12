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

/* The stored findings with these ids, all of one run. `*run` is as for oc_store_samples. */
GPtrArray *oc_operand_load_findings(oc_store *store, int64_t *run, char **ids, GError **error);
/* False, with a message, where what the subject shows is not the run's result. */
bool oc_operand_may_store(const oc_subject *subject, const oc_run *run);

/* Starts PyTorch as the finding's run did, for the finding's lane, unless options say otherwise. */
oc_subject *oc_operand_start_subject(const oc_operand *operand, GError **error);
