/* The state of one trial, and the steps that the judges of all lanes share. */
#pragma once

#include "cases/rules/ruling.h"
#include "oracles/judges/trial.h"

typedef struct {
    oc_observer observer; /* passes requests on, and notices when the run is stopped */
    oc_observer *source;
    bool was_stopped;
    const oc_plan *plan;
    const oc_case *c;
    GPtrArray *calls;
    oc_ruling *ruling; /* on the whole case, for the CPU */
    GPtrArray *other_rulings;
    bool *is_judged; /* for each target */
    oc_verdict *verdict;
} oc_trial;

oc_trial oc_trial_open(const oc_plan *plan, const oc_case *c, oc_observer *source);
void oc_trial_clear(oc_trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oc_trial, oc_trial_clear)

/* On the calls and for the device of a claim about the trial's case. */
const oc_ruling *oc_trial_ruling(oc_trial *trial, const oc_request *claim);
/* NULL if the catalog lacks it. */
const oc_op *oc_trial_last_op(const oc_trial *trial, const oc_request *claim);

/* What holding one run against its reference came to. Its findings have only their output and
 * claim until they are entered. */
typedef struct {
    GPtrArray *findings;
    const char *skip_reason; /* set where something could not be judged */
    char *example;
    bool was_partly_judged;
    bool suspects_earlier_call; /* a prefix of the chain may have a finding, though the whole has
                                   none */
    bool is_idle;               /* there was nothing to judge, which is not worth a skip */
    bool is_unrun;              /* the lane was not given the case */
    oc_conformity conformity;   /* unless there are findings */
} oc_opinion;

void oc_opinion_clear(oc_opinion *opinion);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oc_opinion, oc_opinion_clear)
/* Gives the reason to skip, and what showed it. Returns false. */
bool oc_opinion_skip(oc_opinion *opinion, const char *reason, const oc_observation *cause);
/* The same where other things were judged. Takes over `example`. */
void oc_opinion_note_skip(oc_opinion *opinion, const char *reason, char *example);

const oc_observation *oc_trial_observe(oc_trial *trial, const oc_request *request);
/* The run of eager that a claim is held against. */
oc_request oc_eager_request(const oc_request *claim);

/* Judges deaths and errors. True where both returned, which leaves their outputs to compare. */
bool oc_judge_outcomes(oc_trial *trial, const oc_request *claim, const oc_observation *real,
                       const oc_observation *claimed, oc_opinion *opinion);
void oc_add_death(GPtrArray *findings, const oc_observation *dead);
/* One of the two has raised, and the other has returned. */
oc_finding *oc_add_one_sided_error(GPtrArray *findings, const oc_observation *real,
                                   const oc_observation *claimed);

/* Removes those of a lane's findings that follow from what the verdict has for an earlier target.
 */
void oc_trial_drop_consequences(const oc_trial *trial, oc_target earlier, const oc_lane *lane,
                                GPtrArray *findings);

/* Completes the findings that the claim showed, and moves them to the verdict. */
void oc_trial_enter(oc_trial *trial, const oc_request *claim, GPtrArray *findings);
