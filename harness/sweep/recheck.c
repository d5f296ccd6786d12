#include "harness/sweep/recheck.h"

#include "cases/model/call.h"
#include "cases/notation/case_file.h"
#include "harness/replay/replay.h"
#include "harness/workers/confirm.h"

bool oc_recheck_compiles(const oc_baseline_row *row)
{
    return oc_lane_compiles(oc_finding_lane(row->finding));
}

static GHashTable *name_ops(const oc_sweep *sweep)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; sweep->ops && i < sweep->ops->len; i++)
        g_hash_table_add(names, (char *)((const oc_op *)sweep->ops->pdata[i])->name);
    for (guint i = 0; sweep->cases && i < sweep->cases->len; i++) {
        const oc_listed_case *listed = sweep->cases->pdata[i];
        g_autoptr(GPtrArray) calls = oc_case_collect(listed->c, OC_VALUE_CALL);
        for (guint k = 0; k < calls->len; k++)
            g_hash_table_add(names, (char *)((const oc_value *)calls->pdata[k])->text);
    }
    return names;
}

/* An operator that the build has lost is worth a note, though no glob can match it. */
static bool is_in_scope(const oc_sweep *sweep, GHashTable *ops, const oc_baseline_row *row)
{
    const oc_finding *listed = row->finding;
    g_autoptr(GArray) targets = oc_replay_targets(sweep->subject, listed);
    return *listed->id && targets->len > 0 &&
           (g_hash_table_contains(ops, listed->op) ||
            !oc_catalog_find(sweep->subject->catalog, listed->op));
}

GPtrArray *oc_recheck_list(const oc_sweep *sweep, GHashTable *replays)
{
    g_autoptr(GHashTable) ops = name_ops(sweep);
    GPtrArray *due = g_ptr_array_new();
    for (guint i = 0, turn = 0; i < sweep->baseline->len; i++) {
        oc_baseline_row *row = sweep->baseline->pdata[i];
        if (is_in_scope(sweep, ops, row) &&
            (int)turn++ % sweep->shard.count == sweep->shard.number - 1 &&
            !oc_replays_find(replays, row->finding->id, OC_WHOLE_ROW))
            g_ptr_array_add(due, row);
    }
    return due;
}

typedef struct {
    const oc_sweep *sweep;
    const oc_finding *listed;
    oc_worker *worker;
    GPtrArray *findings;
    int replayed;
    bool shows;
    char *obstacle; /* why a case proves nothing */
} recheck;

static void note_obstacle(recheck *state, const char *obstacle)
{
    if (!state->obstacle)
        state->obstacle = g_strdup(obstacle);
}

/* What was skipped may be the very part that had the defect. */
static void note_skips(recheck *state, const oc_verdict *verdict)
{
    for (guint i = 0; i < verdict->skipped->len; i++) {
        const oc_skipped *skipped = &g_array_index(verdict->skipped, oc_skipped, i);
        if (skipped->target.lane == oc_finding_lane(state->listed) &&
            g_str_equal(oc_device_type(skipped->target.device), state->listed->device))
            note_obstacle(state, skipped->reason);
    }
}

/* What else a case shows is the sweep's business, unless it took the place of the listed defect. */
static void drop_bystanders(const recheck *state, GPtrArray *findings)
{
    bool shows = oc_findings_claim(findings, state->listed) != NULL;
    for (guint i = findings->len; i-- > 0;) {
        const oc_finding *finding = findings->pdata[i];
        if (shows ? !g_str_equal(finding->id, state->listed->id)
                  : !g_str_equal(finding->op, state->listed->op))
            g_ptr_array_remove_index(findings, i);
    }
}

/* A wild access may miss in this process and hit in the next. */
static bool doubt_crash(recheck *state, const char *text, GError **error)
{
    oc_finding crash = *state->listed;
    crash.case_text = (char *)text;
    g_auto(oc_replay) replay = {0};
    if (!oc_replay_on(state->sweep->subject, &crash, &replay, error))
        return false;
    if (replay.outcome == OC_REPLAY_SHOWS)
        note_obstacle(state, "it crashes only at times");
    return true;
}

/* `variant` is NULL, or the one that the case stands for: reduction may have changed its own. */
static bool judge(recheck *state, const oc_case *c, const char *text, const char *variant,
                  GError **error)
{
    const oc_subject *subject = state->sweep->subject;
    oc_plan plan = subject->plan;
    plan.leading_lane = oc_finding_lane(state->listed);
    plan.takes_programs_whole = oc_finding_is_of_program(state->listed);
    g_autoptr(oc_verdict) verdict = oc_worker_judge(state->worker, &plan, c, error);
    oc_worker_forget(state->worker);
    if (!verdict)
        return false;
    drop_bystanders(state, verdict->findings);
    if (!oc_confirm(subject->template, &plan, c, verdict, error))
        return false;
    oc_finding *seen = oc_findings_find(verdict->findings, state->listed->id);
    if (seen && variant) {
        g_free(seen->variant);
        seen->variant = g_strdup(variant);
    }
    state->shows |= seen != NULL;
    if (!seen)
        note_skips(state, verdict);
    for (guint i = 0; i < verdict->findings->len; i++)
        g_ptr_array_add(state->findings, oc_finding_copy(verdict->findings->pdata[i]));
    return seen || state->listed->kind != OC_KIND_CRASH || doubt_crash(state, text, error);
}

static bool replay_case(recheck *state, const char *text, const char *variant, GError **error)
{
    if (!*text)
        return true;
    g_autoptr(oc_case) c = oc_case_parse(text, error);
    if (!c)
        return false;
    state->replayed++;
    g_autofree char *misfit = oc_replay_find_misfit(state->sweep->subject->catalog, c);
    note_obstacle(state, misfit);
    return misfit || judge(state, c, text, variant, error);
}

static bool replay_cases(recheck *state, const oc_baseline_row *row, GError **error)
{
    const char *variant, *own_case = row->finding->case_text;
    json_t *text;
    json_object_foreach (row->samples, variant, text) {
        if (!replay_case(state, json_string_value(text), variant, error))
            return false;
        if (g_str_equal(json_string_value(text), own_case))
            own_case = "";
    }
    if (!replay_case(state, own_case, NULL, error))
        return false;
    if (state->replayed == 0)
        note_obstacle(state, "the row has no case to replay");
    return true;
}

bool oc_recheck_row(const oc_sweep_state *shared, const oc_baseline_row *row, oc_worker *worker,
                    GError **error)
{
    const oc_sweep *sweep = shared->sweep;
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    recheck state = {sweep, row->finding, worker, findings};
    if (oc_baseline_find_skip(sweep->baseline, row->finding->op))
        note_obstacle(&state, OC_SKIPPED_BY_BASELINE);
    bool sound = state.obstacle || replay_cases(&state, row, error);
    oc_replay_outcome otherwise = state.obstacle ? OC_REPLAY_CANNOT_RUN : OC_REPLAY_PASSES;
    if (sound)
        oc_tally_add_replay(shared->tally,
                            &(oc_replay_record){row->finding->id, OC_WHOLE_ROW,
                                                state.shows ? OC_REPLAY_SHOWS : otherwise,
                                                state.obstacle},
                            findings);
    if (sound)
        oc_backlog_add(shared->backlog, findings);
    g_free(state.obstacle);
    return sound;
}
