/* What the trial of one case came to. */
#pragma once

#include "oracles/findings/conformance.h"
#include "oracles/findings/finding.h"
#include "oracles/lanes/target.h"

typedef struct {
    oc_target target;
    const char *reason; /* static */
    char *example;
} oc_skipped;

/* A lane that was due for the case. It makes two comparisons where it runs in two ways. */
typedef struct {
    oc_target target;
    int tried;
    int compared; /* in whole, and with a result of eager's */
} oc_comparisons;

typedef struct {
    oc_target target;
    oc_conformity conformity;
    int line; /* of the vendor's file, for a note about one */
} oc_note;

#define OC_RULE_HAS_ERROR "the rule has an error"

/* How the rule fared against eager on the CPU. */
typedef struct {
    bool allows;
    bool predicted, mispredicted;
    const char *fault; /* optional, static: in what way the rule and PyTorch part */
    char *example;
} oc_rule_record;

typedef struct {
    GPtrArray *findings; /* complete but for their status, and at most one for each id */
    GArray *skipped;     /* oc_skipped values */
    GArray *comparisons; /* oc_comparisons values */
    GArray *notes;       /* oc_note values */
    bool was_cut_short;  /* by a crash or a timeout, which another run may not meet */
    bool is_valid;       /* eager returned */
    bool was_compared;   /* some lane was judged */
    char *refusal;       /* why eager did not return */
    oc_rule_record rule;
} oc_verdict;

oc_verdict *oc_verdict_new(void);
void oc_verdict_free(oc_verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_verdict, oc_verdict_free)

void oc_verdict_note(oc_verdict *verdict, oc_target target, oc_conformity conformity, int line);
/* These take over `example`. One skip is kept for each target, and one fault. */
void oc_verdict_skip(oc_verdict *verdict, oc_target target, const char *reason, char *example);
void oc_verdict_fault_rule(oc_verdict *verdict, const char *fault, char *example);
