/* opconform run: starts a run, or takes up an unfinished one, and sees it through. */
#include "harness/commands/commands.h"
#include "harness/replay/backlog.h"
#include "harness/replay/seal.h"
#include "harness/run/identity.h"
#include "harness/run/old_build.h"
#include "harness/run/outcome.h"
#include "harness/run/run_spec.h"
#include "harness/workers/stop.h"

#include <inttypes.h>
#include <string.h>

/* The latest run, or with --shard the latest of that shard. Leaves `*found` alone if none is. */
static bool find_earlier_run(oc_store *store, oc_run **found, GError **error)
{
    oc_shard wanted;
    g_autoptr(GPtrArray) runs =
        oc_run_spec_shard(&wanted, error) ? oc_store_runs(store, error) : NULL;
    for (guint i = 0; runs && !*found && i < runs->len; i++)
        if (!wanted.number || oc_run_shard(runs->pdata[i]).number == wanted.number)
            *found = g_steal_pointer(&runs->pdata[i]);
    return runs != NULL;
}

static bool claim_run(oc_store *store, oc_run **run, GError **error)
{
    int64_t id = (*run)->id;
    if (json_object_get((*run)->options, "merged"))
        return oc_fail(error, OC_ERROR_INPUT,
                       "run %" PRId64 " was merged; resume its shards, and merge again", id);
    if (!oc_store_claim_run(store, id))
        return oc_fail(error, OC_ERROR_INPUT, "run %" PRId64 " of %s is still going", id,
                       oc_options.db);
    if (!json_object_get((*run)->options, "code"))
        return oc_fail(error, OC_ERROR_INPUT,
                       "cannot resume run %" PRId64
                       ": an older opconform kept no record of the code "
                       "that it tested; start it anew without --resume",
                       id);
    /* It may have ended between the reading and the claim. */
    oc_run_free(*run);
    return (*run = oc_store_run(store, id, error)) != NULL;
}

/* Sets `*earlier` only to a run with work left. A finished one says nothing about today's code. */
static bool open_for_resuming(char **files, oc_store **store, oc_run **earlier, GError **error)
{
    if (g_file_test(oc_options.db, G_FILE_TEST_EXISTS) &&
        (!(*store = oc_store_open(oc_options.db, OC_STORE_CREATE, error)) ||
         !find_earlier_run(*store, earlier, error)))
        return false;
    if (*earlier && !oc_run_is_finished(*earlier) && !claim_run(*store, earlier, error))
        return false;
    if (*earlier && !oc_run_is_finished(*earlier))
        return true;
    g_autoptr(oc_run) finished = g_steal_pointer(earlier);
    return !oc_run_spec_is_blank(files) ||
           oc_fail(error, OC_ERROR_INPUT,
                   "%s has no run to resume%s; to start one, give --ops, --count, --time or files",
                   oc_options.db, finished ? ", since the latest has already finished" : "");
}

/* Claimed before anyone can see it, so that no one takes it for a killed run. */
static oc_run *start_run(const oc_run_spec *spec, oc_store *store, GError **error)
{
    g_autoptr(oc_run) run = oc_run_spec_describe(spec);
    g_autoptr(GError) no_key = NULL;
    if (!oc_seal_run(run, &no_key))
        oc_cli_message("replays of this run will need its options repeated: %s", no_key->message);
    if (!oc_store_begin(store, error) || !oc_store_start_run(store, run, error))
        return NULL;
    oc_store_claim_run(store, run->id);
    if (!oc_store_add_baseline(store, run->id, spec->baseline, error) ||
        !oc_store_commit(store, error))
        return NULL;
    return g_steal_pointer(&run);
}

/* The devices are stored again at the end, since one may have been retired. */
static bool sweep_and_record(const oc_run_spec *spec, oc_store *store, const oc_run *run,
                             GError **error)
{
    oc_settings *settings = spec->subject->settings;
    return oc_device_pool_save(settings->device_pool, store, run->id, error) &&
           (!json_is_true(json_object_get(settings->stored, "record")) ||
            (settings->recorder = oc_recorder_open(
                 oc_options.db, run->id, spec->sweep.ops && !spec->sweep.count, error))) &&
           oc_sweep_run(&spec->sweep, store, run, error) &&
           (!settings->recorder || oc_recorder_flush(settings->recorder, error)) &&
           oc_device_pool_save(settings->device_pool, store, run->id, error);
}

static oc_exit conclude(const oc_run_spec *spec, const oc_run *run, GError **error)
{
    oc_exit status = oc_outcome_report(run->id, error);
    bool may_fail = status == OC_EXIT_OK;
    bool is_tested = !spec->sweep.feedback ||
                     oc_feedback_conclude(spec->sweep.feedback, oc_options.json ? stderr : stdout,
                                          may_fail ? error : NULL);
    return may_fail && !is_tested ? OC_EXIT_BY_ERROR : status;
}

static oc_exit carry_out(const oc_run_spec *spec, oc_store *store, const oc_run *run,
                         GError **error)
{
    if (!sweep_and_record(spec, store, run, error) ||
        !oc_old_build_replay(store, run, spec->old_python, spec->sweep.jobs, error) ||
        !oc_store_finish_run(store, run->id, oc_stop_was_signalled() ? "interrupted" : "finished",
                             error)) {
        oc_store_finish_run(store, run->id, "failed", NULL);
        oc_cli_message("run %" PRId64 " failed; what it saved is in %s, and --resume finishes it",
                       run->id, oc_options.db);
        return OC_EXIT_FAILURE;
    }
    if (oc_stop_was_signalled())
        oc_cli_message("interrupted; what was found so far is in %s, and --resume finishes the run",
                       oc_options.db);
    g_autoptr(GError) retirement = NULL;
    if (oc_device_pool_is_whole(spec->subject->settings->device_pool, &retirement))
        return conclude(spec, run, error);
    oc_outcome_report(run->id, NULL);
    g_propagate_error(error, g_steal_pointer(&retirement));
    return OC_EXIT_BY_ERROR;
}

static oc_exit resume(const oc_run_spec *spec, oc_store *store, const oc_run *earlier,
                      GError **error)
{
    g_autoptr(oc_run) asked = oc_run_spec_describe(spec);
    g_autofree char *difference = oc_identity_compare_resumed(earlier, asked);
    if (difference) {
        oc_fail(error, OC_ERROR_INPUT,
                "cannot resume run %" PRId64
                ": it and this command differ in %s; without --resume, "
                "a new run starts",
                earlier->id, difference);
        return OC_EXIT_BY_ERROR;
    }
    oc_cli_message("resuming run %" PRId64, earlier->id);
    return oc_store_reopen_run(store, earlier->id, error) ? carry_out(spec, store, earlier, error)
                                                          : OC_EXIT_BY_ERROR;
}

static bool check_files(char **files, GError **error)
{
    for (char **file = files; *file; file++)
        if (strchr(*file, '(') && !g_file_test(*file, G_FILE_TEST_EXISTS))
            return oc_fail(error, OC_ERROR_INPUT,
                           "%s: no such file; 'opconform check' takes a single case", *file);
    return true;
}

static oc_exit run(char **files, GError **error)
{
    if (!check_files(files, error))
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_store) store = NULL;
    g_autoptr(oc_run) earlier = NULL;
    if (oc_run_spec_resumes() && !open_for_resuming(files, &store, &earlier, error))
        return OC_EXIT_BY_ERROR;
    g_auto(oc_run_spec) spec = {0};
    if (!oc_run_spec_prepare(&spec, files, store, earlier, error))
        return g_error_matches(*error, OC_ERROR, OC_ERROR_UNSUPPORTED) ? OC_EXIT_USAGE /* not 125 */
                                                                       : OC_EXIT_BY_ERROR;
    if (earlier)
        return resume(&spec, store, earlier, error);
    if (!store && !(store = oc_store_open(oc_options.db, OC_STORE_CREATE, error)))
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_run) started = start_run(&spec, store, error);
    return started ? carry_out(&spec, store, started, error) : OC_EXIT_BY_ERROR;
}

const oc_command oc_run_command = {
    .name = "run",
    .operands = "[FILE.cases...]",
    .summary = "Sweep generated cases, or those in files, and store the findings",
    .examples =
        "  opconform run --time 5m\n"
        "  opconform run --ops 'aten.linalg_*,aten.addmm' --count 500 --seed 7\n"
        "  opconform run model.cases --python ~/nightly/bin/python\n"
        "  opconform run --changed fix.diff --corpus corpus --baseline-python old/bin/python\n"
        "  opconform run --count 200 --baseline baseline.csv --shard 2/4 --resume\n",
    .options = (const GOptionEntry *const[]){oc_run_spec_options, oc_backlog_options,
                                             oc_no_triage_option, oc_impact_option, oc_lane_options,
                                             oc_python_option, oc_load_option, oc_settings_options,
                                             oc_record_option, oc_host_option, oc_db_option,
                                             oc_all_option, oc_json_option, NULL},
    .run = run,
};
