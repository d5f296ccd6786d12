#include "harness/run/learning.h"

#include "cases/learn/learn.h"
#include "cases/learn/relatives.h"
#include "cases/notation/notation.h"
#include "harness/workers/stop.h"
#include "harness/workers/worker.h"
#include "oracles/judges/trial_state.h"

/* Each takes the whole timeout. */
enum { MOST_HANGS = 2 };

typedef struct {
    oc_kernel kernel;
    oc_worker *worker; /* of its own, since nonsense may damage the process */
    oc_target target;
    int hangs;
} eager_kernel;

static oc_answer call(oc_kernel *kernel, const oc_case *c)
{
    eager_kernel *eager = (eager_kernel *)kernel;
    if (eager->hangs == MOST_HANGS)
        return (oc_answer){OC_REFUSES};
    oc_worker_forget_follow_ups(eager->worker);
    oc_observer *observer = oc_worker_observer(eager->worker);
    oc_request request = oc_eager_request(&(oc_request){c, eager->target});
    const oc_observation *seen = observer->observe(observer, &request);
    eager->hangs += seen->outcome == OC_HUNG;
    if (seen->outcome == OC_CRASHED || oc_observation_fact(seen, "overrun"))
        return (oc_answer){OC_DIES};
    oc_answer answer = {seen->outcome == OC_RETURNED ? OC_TAKES : OC_REFUSES};
    for (int i = 0; i < seen->output_count; i++)
        for (int d = 0; d < seen->outputs[i].layout.rank; d++)
            answer.result_sizes =
                answer.result_sizes * 1000003 + (uint64_t)seen->outputs[i].layout.size[d] + 1;
    return answer;
}

static eager_kernel open_kernel(const oc_subject *subject)
{
    return (eager_kernel){
        {call}, oc_worker_new(subject->template, 1), g_array_index(subject->targets, oc_target, 0)};
}

static bool close_kernel(eager_kernel *eager, GError **error)
{
    g_autoptr(oc_worker) worker = eager->worker;
    return oc_worker_is_sound(worker, error) &&
           (!oc_stop_was_requested() ||
            oc_fail(error, OC_ERROR_ENVIRONMENT, "stopped while valid inputs were being learnt"));
}

static bool is_worth_learning(const oc_subject *subject, const oc_op *op, const oc_seeds *seeds)
{
    bool is_built_in = g_str_has_prefix(op->name, "aten.") || g_str_has_prefix(op->name, "prim.");
    return !oc_rulebook_find(subject->rules, op->name) &&
           (oc_seeds_of(seeds, op->name) || !is_built_in);
}

/* A parameter may have a name that the rule language reserves. */
static void append_rule(GString *text, const oc_model *model, bool has_example)
{
    g_autofree char *rule = oc_model_print_rule(model);
    g_autoptr(oc_rulebook) book = rule ? oc_rulebook_read_shipped(NULL, rule, NULL) : NULL;
    g_autofree char *schema = g_strdelimit(g_strdup(model->op->schema), "\r\n", ' ');
    if (book)
        g_string_append_printf(text, "%s# %s\n# Learnt from %s.\n%s", text->len ? "\n" : "", schema,
                               has_example ? "an example" : "a guess that the kernel took", rule);
}

char *oc_learn_rules(const oc_subject *subject, const GPtrArray *ops, const oc_seeds *seeds,
                     GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < ops->len; i++) {
        const oc_op *op = ops->pdata[i];
        if (!is_worth_learning(subject, op, seeds))
            continue;
        eager_kernel eager = open_kernel(subject);
        g_autoptr(oc_model) model = oc_learn(op, oc_seeds_of(seeds, op->name), &eager.kernel);
        if (!close_kernel(&eager, error))
            return NULL;
        if (model)
            append_rule(text, model, !model->is_guessed);
    }
    return g_string_free(g_steal_pointer(&text), false);
}

GPtrArray *oc_learn_relatives(const oc_subject *subject, const GPtrArray *examples, GError **error)
{
    eager_kernel eager = open_kernel(subject);
    /* Tracing with dynamic sizes shows all that tracing with static ones does. */
    bool compiles_static = false;
    for (guint i = 0; i < subject->targets->len; i++)
        compiles_static |= oc_lane_has(g_array_index(subject->targets, oc_target, i).lane,
                                       OC_LANE_BUILDS_KERNELS | OC_LANE_EXPORTS | OC_LANE_FOREIGN);
    g_autoptr(GPtrArray) cases = oc_list_relatives(examples, subject->catalog, subject->rules,
                                                   &eager.kernel, compiles_static);
    return close_kernel(&eager, error) ? g_steal_pointer(&cases) : NULL;
}
