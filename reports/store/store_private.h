/* What the store's files share. */
#pragma once

#include "reports/store/sql.h"
#include "reports/store/store.h"

struct oc_store {
    oc_sql *sql;
    int claims; /* the descriptor that holds the claims on runs, or -1 */
};

/* A list of the one sample stored for the variant, or for any if that is NULL; or an empty list. */
GPtrArray *oc_store_rival_sample(oc_store *store, int64_t run, const char *id, const char *variant,
                                 GError **error);

/* What `samples` and `failures` both hold of a finding. */
#define OC_SAMPLE_COLUMNS                                                                          \
    "id, variant, case_text, expected, observed, dispatcher, detail, source, witness,"             \
    " at_fault, claim_respelling, claim_blames_eager,"                                             \
    " claim_expected, claim_observed, claim_place, claim_subject, claim_index, claim_alternate,"   \
    " claim_check, claim_role, kind, status, contract"
