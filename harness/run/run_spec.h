/* What `run` is asked to do: its options, and the files that they name. */
#pragma once

#include "harness/sweep/sweep.h"

extern const GOptionEntry oc_run_spec_options[];

typedef struct {
    oc_sweep sweep; /* owns its feedback, and borrows from the members below */
    char **files;
    const char *old_python; /* of --baseline-python, or NULL */
    GPtrArray *cases, *seed_cases, *baseline, *ops;
    oc_seeds *seeds;
    oc_subject *subject;
} oc_run_spec;

void oc_run_spec_clear(oc_run_spec *spec);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oc_run_spec, oc_run_spec_clear)

bool oc_run_spec_resumes(void);
/* Whether the command line leaves it to --resume to say what to run. */
bool oc_run_spec_is_blank(char **files);
/* The shard of --shard, or 0 of 0. */
bool oc_run_spec_shard(oc_shard *shard, GError **error);

/* Checks the options, reads the files and starts PyTorch. `earlier` is NULL, or a run in `store`
 * that supplies whatever the command line does not. */
bool oc_run_spec_prepare(oc_run_spec *spec, char **files, oc_store *store, const oc_run *earlier,
                         GError **error);
/* The record of a run that follows the spec. */
oc_run *oc_run_spec_describe(const oc_run_spec *spec);
