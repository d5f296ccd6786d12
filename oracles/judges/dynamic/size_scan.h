/* Other values for the symbols of a traced case, and what the constraints and eager make of each.
 */
#pragma once

#include "oracles/judges/dynamic/trace.h"
#include "oracles/judges/trial_state.h"

#define OC_TOO_LARGE_REASON "the case is too large to resize"

enum { OC_MOST_CONSTRAINTS = 64 };

typedef struct {
    GArray *bindings;
    uint64_t broken; /* a bit for each constraint that does not hold here */
    int moved;       /* which symbol differs from the case's own values, or OC_SEVERAL_SYMBOLS */
    int64_t distance;
    bool is_boundary; /* a neighbour is on the other side of some constraint */

    bool was_visited;
    bool is_refused; /* by the rule or by eager */
    oc_case *c;
    oc_ruling *ruling;
    const oc_observation *real;
} oc_point;

enum { OC_SEVERAL_SYMBOLS = -1 };

typedef struct {
    oc_trial *trial;
    const oc_request *claim;
    const oc_observation *traced;
    GArray *constraints; /* those that can be evaluated, and that the guards do not imply */
    GArray *constants;   /* int64_t: every size and integer of the case */
    oc_point *home;      /* the case's own values */
    GPtrArray *points;   /* the others, nearest first */
    bool is_cramped;     /* the case is so large that even near points may have been left out */
} oc_size_scan;

/* `question` is an optional further constraint, which gets bit 0; with it, sizes 0 and 1 are
 * scanned too. NULL, with the culprit's text set, where a guard cannot be evaluated. */
oc_size_scan *oc_size_scan_new(oc_trial *trial, const oc_request *claim,
                               const oc_observation *traced, const oc_constraint *question,
                               const char **unknown);
void oc_size_scan_free(oc_size_scan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_size_scan, oc_size_scan_free)

/* Runs eager there. NULL where the point is too large, eager does not return, or the rule refuses
 * that call but not the case. */
const oc_observation *oc_size_scan_visit(oc_size_scan *scan, oc_point *point);
/* Runs the traced graph, without its guards, at a point that was visited. */
const oc_observation *oc_size_scan_replay(oc_size_scan *scan, const oc_point *point);

/* "s0=10", naming the symbols that differ from the case's, or all where none does. */
char *oc_point_print(const oc_size_scan *scan, const oc_point *point);
int64_t oc_point_value(const oc_point *point, int symbol);
