/* One defect, shown by one sample case. Judges make findings; the store keeps one per variant. */
#pragma once

#include "cases/model/case.h"
#include "oracles/findings/claim.h"
#include "oracles/findings/triage.h"
#include "oracles/lanes/target.h"

/* Both in order of weight: the lowest value speaks for a finding that has several samples. */
typedef enum { OC_CONFIRMED, OC_PREDICTED, OC_FLAKY, OC_STATUS_COUNT } oc_status;
typedef enum {
    OC_CONTRACT_IN,
    OC_CONTRACT_UNKNOWN,
    OC_CONTRACT_OUT,
    OC_CONTRACT_COUNT
} oc_contract;

extern const char *const oc_kind_names[OC_KIND_COUNT];
extern const char *const oc_status_names[OC_STATUS_COUNT];
extern const char *const oc_contract_names[OC_CONTRACT_COUNT];
/* The position of `name` among `names`, or -1. */
int oc_name_index(const char *const *names, int count, const char *name);

enum { OC_NO_OUTPUT = -1 };

#define OC_FAULT_UNKNOWN "unknown"

/* Owns its strings. Those marked optional may be NULL. */
typedef struct {
    /* The defect: these make the id. */
    char *id; /* "oc-" and ten hex digits */
    char *op;
    oc_kind kind;
    char *lane;
    char *device;    /* the type alone, such as "cuda" */
    int output;      /* which of the operator's returns, or OC_NO_OUTPUT */
    char *exception; /* optional: the class that was raised */

    /* The sample. */
    char *variant; /* such as "float/empty/strided" */
    char *case_text;
    oc_status status;
    oc_contract contract;
    oc_claim claim;
    char *expected, *observed; /* the claim in words */
    char *at_fault;            /* the lane that is wrong, or OC_FAULT_UNKNOWN */
    char *dispatcher; /* optional: "python", "default" or "both", for lanes that have the two */
    char *detail;     /* optional: an explanation in words, or the end of stderr; may span lines */
    char *source;     /* optional: "torch/FILE.py:LINE", where PyTorch raised or guarded */
    char *witness;    /* optional: a second case that proves the finding, such as another size */

    /* What reduction adds; all optional. `variant` stays that of the original case. */
    char *original; /* the case as it was found */
    char *matters;  /* one line for each change that makes the defect go away */
    char *stage;    /* the first lane of the pipeline that goes wrong */
    char *stages;   /* one line for each lane up to the finding's own */
    char
        *answered_by; /* "torch/FILE.py:LINE (NAME)": that stage's meta function or decomposition */

    oc_triage triage;            /* the same in every sample of a finding */
    char *first_bad, *last_good; /* optional: versions of PyTorch, from a bisection */

    char *cause; /* optional: in a listing, the id of the first finding that shares its cause */
    bool has_unsteady_form; /* a confirmation saw other values */
    int64_t hits;           /* how many cases showed the defect */
} oc_finding;

oc_finding *oc_finding_copy(const oc_finding *source);
void oc_finding_free(oc_finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_finding, oc_finding_free)
/* An empty array that frees the findings put in it. */
GPtrArray *oc_finding_list_new(void);
/* Appends a finding that takes over the claim's texts, and returns it for the rest to be set. */
oc_finding *oc_findings_add(GPtrArray *findings, int output, oc_claim claim);
/* Prints the words again, after a change to the claim. */
void oc_finding_reword(oc_finding *finding);
/* Turns the claim around: eager's answer to the case is the wrong one. */
void oc_finding_blame_eager(oc_finding *finding);
void oc_finding_add_detail(oc_finding *finding, const char *sentence);
/* The first finding with this id, or NULL. */
oc_finding *oc_findings_find(const GPtrArray *findings, const char *id);

/* Sets `id` from the fields that make it. The formula is frozen: users store ids. */
void oc_finding_identify(oc_finding *finding);
/* The same for a program that is reduced, whose earlier calls then count too. */
void oc_finding_identify_program(oc_finding *finding, const oc_case *reduced);

/* Whether its id came from there. A trial must then take its case whole to show it again. */
bool oc_finding_is_of_program(const oc_finding *finding);

/* Finds a stored finding among those of a trial of its case, and gives that one the stored id. */
oc_finding *oc_findings_claim(GPtrArray *findings, const oc_finding *stored);

/* Its kind, with `size` for `buffer_size`: a defect stays the same when a rule comes to call an
 * output auxiliary. */
oc_kind oc_finding_general_kind(const oc_finding *finding);

/* In an output, or in an input afterwards. */
bool oc_finding_is_wrong_value(const oc_finding *finding);

/* A crash or a hang. */
bool oc_finding_is_death(const oc_finding *finding);
/* NULL for a lane that this release lacks. */
const oc_lane *oc_finding_lane(const oc_finding *finding);
bool oc_is_finding_id(const char *text);

/* The order of listings: the worst impact first, then the gravest kind, operator and id. */
int oc_finding_compare(const oc_finding *a, const oc_finding *b);
/* Negative where `a` is the better sample: by contract, then status, then a reduced case before
 * others, then the shorter case. */
int oc_finding_compare_samples(const oc_finding *a, const oc_finding *b);

char *oc_case_variant(const oc_case *c);
