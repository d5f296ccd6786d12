#include "harness/feedback/trim.h"

#include "cases/notation/notation.h"
#include "cases/reduce/steps.h"
#include "oracles/judges/trial_state.h"
#include "oracles/judges/values/stand_in.h"

#include <string.h>

enum { MOST_TRIALS = 12, SHARE_IN_PERCENT = 3 };
/* A case with more new lines is among the first of its lane, and any other would do as well. */
enum { MOST_LINES = 100 };

struct oc_trim_queue {
    GHashTable *jobs; /* by entry */
    int workers;
    gint64 started_us, spent_us;
};

void oc_trim_job_free(oc_trim_job *job)
{
    json_decref(job->lines);
    g_free(job);
}

oc_trim_queue *oc_trim_queue_new(int workers)
{
    oc_trim_queue *queue = g_new(oc_trim_queue, 1);
    *queue =
        (oc_trim_queue){g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)oc_trim_job_free),
                        workers, g_get_monotonic_time()};
    return queue;
}

void oc_trim_queue_free(oc_trim_queue *queue)
{
    g_hash_table_unref(queue->jobs);
    g_free(queue);
}

void oc_trim_queue_add(oc_trim_queue *queue, oc_corpus_entry *entry, const oc_request *request)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(request->c, OC_VALUE_CALL);
    if (oc_lane_doubts_eager(request->target.lane) || (calls->len == 1 && !request->c->flags))
        return;
    oc_trim_job job = {entry, json_array(), request->target};
    g_hash_table_insert(queue->jobs, entry, g_memdup2(&job, sizeof job));
}

void oc_trim_queue_add_line(oc_trim_queue *queue, const oc_corpus_entry *entry, oc_target target,
                            oc_source_line line)
{
    oc_trim_job *job = g_hash_table_lookup(queue->jobs, entry);
    if (!job)
        return;
    if (!oc_lane_doubts_eager(target.lane) && oc_lane_compare(target.lane, job->target.lane) > 0)
        job->target = target;
    json_array_append_new(job->lines, json_pack("[sis]", line.file, line.number, line.function));
    if (json_array_size(job->lines) > MOST_LINES)
        g_hash_table_remove(queue->jobs, entry);
}

oc_trim_job *oc_trim_queue_take(oc_trim_queue *queue)
{
    gint64 worked_us = (g_get_monotonic_time() - queue->started_us) * queue->workers;
    if (queue->spent_us >= worked_us * SHARE_IN_PERCENT / 100)
        return NULL;
    oc_trim_job *longest = NULL, *job;
    GHashTableIter at;
    g_hash_table_iter_init(&at, queue->jobs);
    while (g_hash_table_iter_next(&at, NULL, (void **)&job))
        if (!longest || strlen(job->entry->text) > strlen(longest->entry->text))
            longest = job;
    if (longest)
        g_hash_table_steal(queue->jobs, longest->entry);
    return longest;
}

void oc_trim_queue_charge(oc_trim_queue *queue, gint64 elapsed_us)
{
    queue->spent_us += elapsed_us;
}

typedef struct {
    oc_step_judge judge;
    oc_observer *observer;
    oc_target target;
    const json_t *lines;
    char *best;
    GHashTable *seen; /* the texts of the cases that were tried */
} trimming;

static const json_t *find_lines(const trimming *t, const oc_case *c)
{
    g_autofree char *sought = json_dumps(t->lines, JSON_COMPACT);
    oc_request request = {c, t->target, .sought = sought};
    return oc_observation_fact(t->observer->observe(t->observer, &request), "found");
}

static guint count_functions(const json_t *lines)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        g_hash_table_add(seen, g_strjoin(":", json_string_value(json_array_get(line, 0)),
                                         json_string_value(json_array_get(line, 2)), NULL));
    }
    return g_hash_table_size(seen);
}

static bool offer(oc_step_judge *judge, const oc_candidate *candidate)
{
    trimming *t = (trimming *)judge;
    if (g_hash_table_size(t->seen) > MOST_TRIALS)
        return true;
    if (!g_hash_table_add(t->seen, g_strdup(candidate->text)) ||
        !json_equal(find_lines(t, candidate->c), t->lines))
        return false;
    g_free(t->best);
    t->best = g_strdup(candidate->text);
    return true;
}

static oc_value *result_of(oc_step_judge *judge, const oc_case *c, int call, int item,
                           oc_arena *arena)
{
    trimming *t = (trimming *)judge;
    oc_request eager = oc_eager_request(&(oc_request){c, t->target, .calls = call + 1});
    return oc_result_stand_in(arena, t->observer->observe(t->observer, &eager), item,
                              OC_MOST_PINNED_ELEMENTS);
}

char *oc_trim(const oc_subject *subject, oc_worker *worker, const oc_trim_job *job)
{
    const char *text = job->entry->text;
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(seen, g_strdup(text));
    trimming t = {{subject->catalog, subject->drawing_rules, tried, NULL, offer, result_of},
                  oc_worker_observer(worker),
                  job->target,
                  job->lines,
                  .seen = seen};
    g_autoptr(oc_case) whole = oc_case_parse(text, NULL);
    t.lines = find_lines(&t, whole);
    bool is_steady = count_functions(t.lines) == count_functions(job->lines);
    for (oc_step_family family = 0; is_steady && family <= OC_STEPS_CALLS;) {
        g_autoptr(oc_case) c = oc_case_parse(t.best ? t.best : text, NULL);
        if (g_hash_table_size(seen) > MOST_TRIALS || !oc_steps_offer(family, c, &t.judge))
            family++;
    }
    oc_worker_forget(worker);
    return t.best;
}
