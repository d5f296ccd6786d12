#include "harness/feedback/trim.h"

#include "cases/notation/notation.h"
#include "cases/reduce/steps.h"
#include "oracles/judges/trial_state.h"
#include "oracles/judges/values/stand_in.h"

enum { MOST_TRIALS = 12 };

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

char *oc_trim(const oc_subject *subject, oc_worker *worker, const char *text, oc_target target,
              const json_t *lines)
{
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(seen, g_strdup(text));
    trimming t = {{subject->catalog, subject->drawing_rules, tried, NULL, offer, result_of},
                  oc_worker_observer(worker),
                  target,
                  lines,
                  .seen = seen};
    g_autoptr(oc_case) whole = oc_case_parse(text, NULL);
    t.lines = find_lines(&t, whole);
    bool is_steady = count_functions(t.lines) == count_functions(lines);
    for (oc_step_family family = 0; is_steady && family <= OC_STEPS_CALLS;) {
        g_autoptr(oc_case) c = oc_case_parse(t.best ? t.best : text, NULL);
        if (g_hash_table_size(seen) > MOST_TRIALS || !oc_steps_offer(family, c, &t.judge))
            family++;
    }
    oc_worker_forget(worker);
    return t.best;
}
