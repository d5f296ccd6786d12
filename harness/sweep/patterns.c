#include "harness/sweep/patterns.h"

#include "cases/notation/notation.h"
#include "harness/cli.h"
#include "harness/workers/stop.h"

enum { ANSWER_TIMEOUT_S = 60 };

static bool builds_kernels(const GArray *targets)
{
    for (guint i = 0; i < targets->len; i++)
        if (g_array_index(targets, oc_target, i).lane->traits & OC_LANE_BUILDS_KERNELS)
            return true;
    return false;
}

static void add_patterns(oc_program_pool *pool, const oc_subject *subject)
{
    json_t *question = json_pack("{sb}", "patterns", true);
    json_auto_t *answer =
        oc_template_ask(subject->template, question, ANSWER_TIMEOUT_S, true, NULL);
    const json_t *texts = json_object_get(answer, "programs");
    int read = 0;
    for (size_t i = 0; i < json_array_size(texts); i++) {
        const char *text = json_string_value(json_array_get(texts, i));
        g_autoptr(oc_case) c = text ? oc_case_parse(text, NULL) : NULL;
        if (c)
            oc_program_pool_add(pool, subject->catalog, c);
        read += c != NULL;
    }
    const char *failure = json_string_value(json_object_get(answer, "failure"));
    if (read == 0 && !oc_stop_was_requested())
        oc_cli_message("cannot read the patterns that Inductor rewrites, so the sweep has no near "
                       "misses of them: %s",
                       failure  ? failure
                       : answer ? "none makes a program"
                                : "the worker died or hung");
}

oc_program_pool *oc_patterns_gather(const oc_sweep *sweep)
{
    /* Under --count an operator has the same cases whichever others are run with it, and on every
     * build. */
    oc_program_pool *pool = oc_program_pool_new(!sweep->count && !sweep->has_chosen_ops);
    const GPtrArray *programs = sweep->seeds ? oc_seeds_programs(sweep->seeds) : NULL;
    for (guint i = 0; programs && i < programs->len; i++)
        oc_program_pool_add(pool, sweep->subject->catalog, programs->pdata[i]);
    if (!sweep->count && !sweep->cases && builds_kernels(sweep->subject->targets))
        add_patterns(pool, sweep->subject);
    return pool;
}
