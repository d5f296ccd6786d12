/* What a timed sweep favours. It orders the work and changes no case and no check. */
#pragma once

#include "cases/rules/rulebook.h"
#include "oracles/lanes/target.h"

/* What came of some cases. */
typedef struct {
    int cases;
    int barren; /* nothing was compared, or all that showed was known */
    int new_findings;
    int64_t confirming_us; /* other than of crashes and hangs */
} oc_batch_result;

/* Which operators a track is for. */
typedef enum {
    OC_FOCUS_ALL,
    OC_FOCUS_RULED,
    OC_FOCUS_LOWERED,  /* those that get generated code */
    OC_FOCUS_REPLACED, /* those whose own kernel Inductor does not call */
    OC_FOCUS_PROGRAMS, /* those that programs are mostly made of */
    OC_FOCUS_KERNELS,  /* those that have an eager kernel of their own */
    OC_FOCUS_DIFFERENTIABLE,
    OC_FOCUS_HAZARDS, /* those that a hazard fits */
    OC_FOCUS_VIEWS,   /* the same, and mostly views */
    OC_FOCUS_CORE,    /* those that a backend is expected to have */
} oc_focus;

/* How much of a track's time an operator deserves, relative to the others. */
double oc_steering_weight(const oc_rulebook *rules, const oc_op *op, oc_focus focus);
/* By how much the time of these cases is multiplied before it is charged to their operator. */
double oc_steering_price(oc_batch_result result, int64_t running_us);

/* A track's recent past, in which older work counts less. Zero is a track that has not run. */
typedef struct {
    double seconds, new_findings;
} oc_yield;

void oc_yield_add(oc_yield *yield, double seconds, int new_findings);
/* By how much a track's share is multiplied, where `all` is the sum over the tracks. */
double oc_yield_favour(oc_yield own, oc_yield all);
