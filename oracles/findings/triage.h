/* What a finding means to a user of the public API, and where in PyTorch it comes from.
 * harness/triage/ finds that out by experiment. */
#pragma once

#include "cases/base/error.h"

typedef enum {
    OC_IMPACT_UNTRIAGED,
    /* Worst first. */
    OC_IMPACT_WRONG_RESULT,
    OC_IMPACT_CRASH,
    OC_IMPACT_ERROR,
    OC_IMPACT_RECOMPILE,
    OC_IMPACT_LOST_CHECK,
    OC_IMPACT_LATENT,
    OC_IMPACT_COUNT,
} oc_impact;

extern const char *const oc_impact_names[OC_IMPACT_COUNT];

/* Its finding owns the texts, all of which are optional. */
typedef struct {
    oc_impact impact;
    int oddity;           /* how unusual a call it takes; orders findings of one impact */
    char *public_name;    /* such as "torch.nn.functional.channel_shuffle" */
    char *note;           /* why it is latent, or why the experiments could not tell */
    char *site;           /* PyTorch's own line or function for the operator, where it goes wrong */
    char *kernels;        /* the operators that eager runs for the case, separated by spaces */
    char *demo;           /* JSON, from which reports/repro/demo.h writes the short script */
    char *right, *wrong;  /* the lines that the script prints */
    char *picture;        /* JSON: the elements around the worst difference, on both sides */
    bool awaits_compiler; /* the other experiments are made; not stored */
} oc_triage;

/* Whether the experiments have been made, even if they could not tell. */
bool oc_triage_is_done(const oc_triage *triage);

/* The order of listings. What is not triaged comes before what is known to be latent. */
int oc_triage_compare(const oc_triage *a, const oc_triage *b);

/* A set of impacts, with a bit for each. */
typedef unsigned oc_impacts;
enum { OC_EVERY_IMPACT = (1U << OC_IMPACT_COUNT) - 1 };

/* Reads "wrong_result,crash". NULL stands for every impact. */
bool oc_impacts_parse(const char *list, oc_impacts *impacts, GError **error);
bool oc_impacts_have(oc_impacts impacts, oc_impact impact);
