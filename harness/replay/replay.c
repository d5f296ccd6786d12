#include "harness/replay/replay.h"

#include "cases/model/call.h"
#include "cases/notation/case_file.h"
#include "cases/notation/notation.h"
#include "harness/workers/confirm.h"

enum { FLAKY_ATTEMPTS = 8, CRASH_ATTEMPTS = 3 };

void oc_replay_clear(oc_replay *replay)
{
    g_clear_pointer(&replay->note, g_free);
}

static oc_case *parse_case(const oc_finding *finding, GError **error)
{
    oc_case *c = oc_case_parse(finding->case_text, error);
    if (!c)
        g_prefix_error(error, "the case of %s:1:", finding->id);
    return c;
}

/* It does not import, or it lacks a backend or a --config flag that the build of the run had. */
static bool is_fault_of_build(const GError *failure, const json_t *settings)
{
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(settings, "config"), key, value) {
        g_autofree char *refusal = g_strconcat("--config ", key, ":", NULL);
        if (g_str_has_prefix(failure->message, refusal))
            return true;
    }
    return g_error_matches(failure, OC_ERROR, OC_ERROR_IMPORT) ||
           g_str_has_prefix(failure->message, "unknown backend");
}

oc_replayer *oc_replayer_start(const char *python, const json_t *settings,
                               const GPtrArray *findings, GError **error)
{
    g_autoptr(GPtrArray) cases = oc_case_list_new();
    g_autoptr(GString) lanes = g_string_new(findings->len ? NULL : "eager@cpu");
    for (guint i = 0; i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        oc_listed_case listed = {.c = parse_case(finding, error)};
        if (!listed.c)
            return NULL;
        g_ptr_array_add(cases, g_memdup2(&listed, sizeof listed));
        g_string_append_printf(lanes, "%s%s@%s", i ? "," : "", finding->lane, finding->device);
    }
    oc_subject_needs needs = {settings, .cases = cases, .python = python, .lanes = lanes->str,
                              .is_lenient = true};
    g_autoptr(GError) failure = NULL;
    oc_subject *subject = oc_subject_start(&needs, &failure);
    if (!subject && !is_fault_of_build(failure, settings)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    oc_replayer *replayer = g_new(oc_replayer, 1);
    *replayer = (oc_replayer){subject,
                              subject ? oc_template_fact(subject->template, "torch_version") : NULL,
                              subject ? NULL : g_strdup(failure->message)};
    return replayer;
}

void oc_replayer_free(oc_replayer *replayer)
{
    oc_subject_free(replayer->subject);
    g_free(replayer->obstacle);
    g_free(replayer);
}

/* Whether two findings are one defect, whatever their messages and exception classes: both change
 * between releases. */
static bool is_same_defect(const oc_finding *a, const oc_finding *b)
{
    return oc_finding_general_kind(a) == oc_finding_general_kind(b) && a->output == b->output &&
           g_str_equal(a->op, b->op) && g_str_equal(a->lane, b->lane) &&
           g_str_equal(a->device, b->device);
}

GArray *oc_replay_targets(const oc_subject *subject, const oc_finding *finding)
{
    GArray *targets = g_array_new(false, false, sizeof(oc_target));
    for (guint i = 0; targets->len == 0 && i < subject->targets->len; i++) {
        oc_target target = g_array_index(subject->targets, oc_target, i);
        /* Eager runs, and may die, whichever lanes were asked for. */
        if (g_str_equal(finding->lane, OC_LANE_EAGER->name) && !target.is_absent)
            target.lane = OC_LANE_EAGER;
        if (g_str_equal(finding->lane, target.lane->name) &&
            g_str_equal(finding->device, oc_device_type(target.device)))
            oc_targets_add(targets, target);
    }
    return targets;
}

char *oc_replay_find_misfit(const oc_catalog *catalog, const oc_case *c)
{
    g_autoptr(GError) misfit = NULL;
    return oc_case_find_misfit(catalog, c, &misfit) ? g_strdup(misfit->message) : NULL;
}

static oc_replay read_verdict(const oc_verdict *verdict, const oc_finding *finding)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const oc_finding *seen = verdict->findings->pdata[i];
        if (is_same_defect(seen, finding))
            return (oc_replay){OC_REPLAY_SHOWS, g_strdup(seen->observed)};
    }
    /* What was skipped may be the very part that had the defect. */
    if (verdict->skipped->len > 0)
        return (oc_replay){OC_REPLAY_CANNOT_RUN,
                           g_strdup(g_array_index(verdict->skipped, oc_skipped, 0).reason)};
    if (!verdict->was_compared)
        return (oc_replay){OC_REPLAY_CANNOT_RUN, g_strdup("nothing could be compared")};
    const oc_finding *other = verdict->findings->len > 0 ? verdict->findings->pdata[0] : NULL;
    return (oc_replay){
        OC_REPLAY_PASSES,
        other ? g_strdup_printf("another mismatch: %s in %s", oc_kind_names[other->kind], other->op)
              : NULL};
}

static int count_attempts(const oc_finding *finding)
{
    if (finding->status == OC_FLAKY)
        return FLAKY_ATTEMPTS;
    return finding->kind == OC_KIND_CRASH ? CRASH_ATTEMPTS : 1;
}

bool oc_replay_on(const oc_subject *subject, const oc_finding *finding, oc_replay *replay,
                  GError **error)
{
    g_autoptr(oc_case) c = parse_case(finding, error);
    if (!c)
        return false;
    g_autoptr(GArray) targets = oc_replay_targets(subject, finding);
    *replay =
        (oc_replay){OC_REPLAY_CANNOT_RUN, targets->len ? oc_replay_find_misfit(subject->catalog, c)
                                                       : g_strdup("its lane is not in use")};
    oc_plan plan = subject->plan;
    plan.targets = targets;
    plan.takes_programs_whole = oc_finding_is_of_program(finding);
    for (int left = replay->note ? 0 : count_attempts(finding); left > 0; left--) {
        g_autoptr(oc_verdict) verdict = oc_judge_independently(subject->template, &plan, c, error);
        if (!verdict)
            return false;
        oc_replay_clear(replay);
        *replay = read_verdict(verdict, finding);
        if (replay->outcome != OC_REPLAY_PASSES)
            break;
    }
    return true;
}

bool oc_replayer_run(oc_replayer *replayer, const oc_finding *finding, oc_replay *replay,
                     GError **error)
{
    if (replayer->subject)
        return oc_replay_on(replayer->subject, finding, replay, error);
    *replay = (oc_replay){OC_REPLAY_CANNOT_RUN, g_strdup(replayer->obstacle)};
    return true;
}
