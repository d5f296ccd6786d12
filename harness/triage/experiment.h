/* One experiment: the two halves of a short script are run, and their answers compared. */
#pragma once

#include "oracles/judges/trial_state.h"
#include "reports/repro/demo.h"

typedef struct {
    oc_observer *observer;
    const oc_finding *finding;
    const oc_case *c;
    const char *device;
    /* Which values may be compared. */
    const oc_ruling *ruling;
    bool is_repeatable;
    int picked_slot; /* the return that a demonstration's `pick` stands for */
} oc_bench;

typedef struct {
    oc_triage seen; /* untriaged where nothing showed; else with its script's answers */
    bool is_right_answer_finite;
} oc_outcome_of_experiment;

void oc_triage_clear(oc_triage *triage);

bool oc_way_compiles(oc_way way);

/* NULL where the demonstration has no script. */
const oc_observation *oc_experiment_observe(const oc_bench *bench, const oc_demo *demo,
                                            oc_ways way);
oc_outcome_of_experiment oc_experiment_run(const oc_bench *bench, oc_demo demo);

/* How Python reaches a leaf of a result, as in "[1][0]". Interned. */
const char *oc_leaf_path(const oc_observation *observation, int leaf);

/* In difference.c. Where the two runs differ, sets what `demo` shows and its symptom. The picture
 * and `is_right_answer_finite` are set for a difference in values. */
bool oc_difference_find(const oc_bench *bench, const oc_observation *first,
                        const oc_observation *second, oc_demo *demo,
                        oc_outcome_of_experiment *outcome);
