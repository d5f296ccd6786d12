/* The PyTorch under test, started and ready to run cases: what every command that runs one needs.
 */
#pragma once

#include "harness/workers/template.h"
#include "oracles/judges/trial.h"
#include "reports/store/store.h"

typedef struct {
    oc_settings *settings;
    GArray *targets;
    oc_template *template;
    oc_catalog *catalog;
    oc_rulebook *rules;
    /* The same, or with learnt rules too. Those make and shrink cases, but vouch for none. */
    oc_rulebook *drawing_rules;
    GArray *declarations; /* NULL without a vendor's file */
    oc_plan plan;
    bool has_default_devices;
} oc_subject;

/* --lanes, --devices and --vendor. */
extern const GOptionEntry oc_lane_options[];

typedef struct {
    const json_t *replayed_settings; /* optional */
    const char *default_lanes;       /* optional: used without --lanes, in place of every lane */
    /* Optional oc_listed_case pointers. They are checked against the schemas, and the catalog then
     * may hold only their operators. An unknown operator is an OC_ERROR_UNSUPPORTED. */
    const GPtrArray *cases;
    const char *python, *lanes; /* optional: these win over --python and --lanes */
    /* For replays: a case, a rule or a lane that does not suit this build is no error. */
    bool is_lenient;
    bool notes_startup;
    bool needs_every_op; /* in the catalog, even with `cases` */
    /* Without --lanes and --devices, default_devices.h adds to the CPU; the baseline is for that.
     */
    bool adds_devices;
    const GPtrArray *baseline;
} oc_subject_needs;

oc_subject *oc_subject_start(const oc_subject_needs *needs, GError **error);
/* Adds the text of learnt rules, which may be empty, to `drawing_rules`. */
bool oc_subject_draw_from(oc_subject *subject, const char *learnt, GError **error);
/* The check that a lenient start leaves out. */
bool oc_subject_check_calls(oc_subject *subject, const oc_case *c, GError **error);
/* What another build or other settings show is not the run's result. */
bool oc_subject_is_that_of(const oc_subject *subject, const oc_run *run);
void oc_subject_free(oc_subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_subject, oc_subject_free)
