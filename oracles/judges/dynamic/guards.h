/* The guard judge: holds what tracing demands of the symbols against eager at other sizes. */
#pragma once

#include "oracles/judges/dynamic/size_scan.h"

/* Judges a claim of the symbolic or the unbacked lane. */
void oc_judge_tracing(oc_trial *trial, const oc_request *claim, oc_opinion *opinion);

/* Looks for missing and needless guards in a trace that is right at the case's own sizes. */
void oc_judge_guards(oc_trial *trial, const oc_request *claim, const oc_observation *traced,
                     oc_opinion *opinion);

/* The parts of those two, from data_dependent.c and leaks.c. */
void oc_judge_question(oc_trial *trial, const oc_request *claim, const oc_observation *traced,
                       oc_opinion *opinion);
void oc_find_leaks(oc_size_scan *scan, oc_opinion *opinion);
/* Appends how the traced metadata differs from eager's at a visited point. False where the trace
 * has an expression that cannot be evaluated. */
bool oc_compare_trace_at(const oc_size_scan *scan, const oc_point *point, GPtrArray *differences);
/* The same outputs in number, type, dtype and rank. */
bool oc_same_structure(const oc_observation *a, const oc_observation *b);
