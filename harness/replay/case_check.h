/* Asks one build whether it has the defect of a CASE|ID operand. For a stored finding only that
 * finding counts; for a typed case, any. */
#pragma once

#include "harness/commands/operand.h"
#include "harness/replay/replay.h"
#include "harness/workers/worker.h"

/* --kind. */
extern const GOptionEntry oc_case_check_options[];

typedef struct {
    oc_replay replay;
    char *torch_version; /* NULL for a build that does not import */
    bool is_misspelled;  /* it cannot run a typed case whose arguments do not fit the schema */
} oc_build_result;

void oc_build_result_clear(oc_build_result *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oc_build_result, oc_build_result_clear)

/* NULL for `python` follows --python. */
bool oc_case_check_ask(const oc_operand *operand, const char *python, oc_build_result *answer,
                       GError **error);

/* Judges a typed case, and confirms the findings that --kind and --all let through. */
oc_verdict *oc_case_check_judge(const oc_subject *subject, oc_worker *worker, const oc_case *c,
                                GError **error);
