#include "harness/workers/worker.h"

#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "harness/cli.h"
#include "oracles/judges/skip_reason.h"

/* A loaded machine can make a slow case look hung. */
static const double PATIENCE = 2, LEAST_CONTROL_TIMEOUT_S = 10;
enum { LEAST_RUN_US = 80, MOST_AWAITED = 40 };

typedef struct {
    char *text;
    const oc_request *request;
} job;

struct oc_worker {
    oc_observer observer;
    oc_template *template;
    double timeout_s;
    bool distrusts_cache, ignores_recording;
    oc_listener *listener;
    GPtrArray *processes;     /* an oc_process for the CPU, and one for each GPU in use */
    GHashTable *observations; /* by the text of the request */
    GPtrArray *follow_ups;    /* the texts of those that one trial asked for, which can be large */
    GError *failure;          /* of the harness, not of a case */
};

static void free_process(void *process)
{
    oc_process_end(process);
    g_free(process);
}

static const oc_settings *settings_of(const oc_worker *worker)
{
    return oc_template_settings(worker->template);
}

static oc_process *process_for(oc_worker *worker, const oc_request *request)
{
    const oc_device *gpu =
        oc_device_pool_gpu(settings_of(worker)->device_pool, request->target.device);
    for (guint i = 0; i < worker->processes->len; i++)
        if (((oc_process *)worker->processes->pdata[i])->gpu == gpu)
            return worker->processes->pdata[i];
    oc_process *process = g_new(oc_process, 1);
    *process = (oc_process){worker->template, gpu, worker->distrusts_cache, worker->listener};
    g_ptr_array_add(worker->processes, process);
    return process;
}

static bool is_played_back(const oc_worker *worker, const oc_request *request)
{
    return settings_of(worker)->recording && !worker->ignores_recording &&
           request->target.lane == OC_LANE_EAGER;
}

static oc_observation *receive(oc_worker *worker, oc_process *process, const oc_request *request)
{
    int weight = request->target.lane->timeout_factor;
    process->work_done += request->later_values ? 1 : weight;
    return oc_skip_if_slow(
        request->replayed ? request->replayed : request->c,
        oc_process_receive(process, request, worker->timeout_s * weight, &worker->failure));
}

/* Cases that are compiled apart have a graph each, and only their kernels are built together. */
typedef enum { IN_TURN, AS_ONE_GRAPH, APART } sharing;

static bool send_batch(oc_worker *worker, oc_process *process, const job *jobs, guint count,
                       sharing how)
{
    static const char *const brackets[][2] = {{"[", ""}, {"[[", "]"}, {"[{\"apart\":[", "}]"}};
    g_autoptr(GString) batch = g_string_new(brackets[how][0]);
    for (guint i = 0; i < count; i++) {
        g_string_append(batch, jobs[i].text);
        g_string_append_c(batch, i + 1 < count ? ',' : ']');
    }
    g_string_append(batch, brackets[how][1]);
    return !worker->failure && oc_process_send(process, batch->str, &worker->failure);
}

static const oc_observation *keep(oc_worker *worker, const job *done, oc_observation *observation)
{
    oc_observation_share_storages(observation, worker->observations);
    g_hash_table_replace(worker->observations, g_strdup(done->text), observation);
    return observation;
}

/* A signal from outside says nothing about the case, which gets one more try. */
static oc_observation *retry(oc_worker *worker, oc_process *process, const job *killed)
{
    if (!send_batch(worker, process, killed, 1, IN_TURN))
        return oc_process_unsent(process);
    g_autoptr(oc_observation) observation = receive(worker, process, killed->request);
    if (!oc_process_was_killed(observation))
        return g_steal_pointer(&observation);
    g_autofree char *text = oc_case_print(killed->request->c);
    oc_fail(&worker->failure, OC_ERROR_ENVIRONMENT,
            "two workers in a row were %s from outside, as when memory runs out, during %s",
            observation->message, text);
    return oc_process_unsent(process);
}

/* Replies come one for each request and in order, so a death belongs to the first unanswered one;
 * the rest go to the next process. */
static void run(oc_worker *worker, oc_process *process, const job *jobs, guint count)
{
    bool is_sent = false;
    for (guint i = 0; i < count; i++) {
        if (!is_sent || !process->channel)
            is_sent = send_batch(worker, process, jobs + i, count - i, IN_TURN);
        if (is_sent)
            oc_channel_linger(process->channel, MIN(count - i - 1, MOST_AWAITED) * LEAST_RUN_US);
        const oc_observation *seen =
            keep(worker, &jobs[i],
                 is_sent ? receive(worker, process, jobs[i].request) : oc_process_unsent(process));
        if (oc_process_was_killed(seen)) {
            oc_cli_message("a worker was %s from outside; its case runs again", seen->message);
            keep(worker, &jobs[i], retry(worker, process, &jobs[i]));
            is_sent = false;
        }
    }
}

/* The crash of a graph can be no finding, since it names no case, but it must not pass unseen. */
static void trace_crash(oc_worker *worker, oc_process *process, const job *jobs, guint count,
                        const oc_observation *crash)
{
    run(worker, process, jobs, count);
    g_autoptr(GString) cases = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const oc_observation *alone = g_hash_table_lookup(worker->observations, jobs[i].text);
        if (oc_observation_is_death(alone) || alone->outcome == OC_NOT_RUN)
            return;
        g_autofree char *text = oc_case_print(jobs[i].request->c);
        if (!jobs[i].request->later_values)
            g_string_append_printf(cases, "\n  %s", text);
    }
    oc_cli_message("a shared graph crashed in %s (%s), but none of its cases does alone:%s",
                   jobs->request->target.lane->name, crash->message, cases->str);
}

/* A death or an overrun here names no case, so each is left to run alone when its judge asks. */
static void run_together(oc_worker *worker, oc_process *process, const job *jobs, guint count,
                         sharing how)
{
    if (count < 2 || !send_batch(worker, process, jobs, count, how))
        return;
    for (guint i = 0; i < count; i++) {
        g_autoptr(oc_observation) observation = receive(worker, process, jobs[i].request);
        if (observation->outcome == OC_CRASHED) {
            trace_crash(worker, process, jobs, count, observation);
            return;
        }
        if (!process->channel)
            return;
        if (!oc_observation_fact(observation, "overrun"))
            keep(worker, &jobs[i], g_steal_pointer(&observation));
    }
}

static char *encode(const oc_request *request)
{
    GString *text = g_string_sized_new(512);
    oc_request_encode(text, request);
    return g_string_free(text, false);
}

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    oc_worker *worker = (oc_worker *)observer;
    g_autofree char *text = encode(request);
    const oc_observation *known = g_hash_table_lookup(worker->observations, text);
    if (known)
        return known;
    job asked = {text, request};
    if (is_played_back(worker, request))
        keep(worker, &asked, oc_playback_observe(settings_of(worker)->recording, request));
    else
        run(worker, process_for(worker, request), &asked, 1);
    g_ptr_array_add(worker->follow_ups, g_strdup(text));
    return g_hash_table_lookup(worker->observations, text);
}

oc_worker *oc_worker_new(oc_template *template, double patience)
{
    oc_worker *worker = g_new0(oc_worker, 1);
    worker->observer.observe = observe;
    worker->template = template;
    worker->processes = g_ptr_array_new_with_free_func(free_process);
    worker->follow_ups = g_ptr_array_new_with_free_func(g_free);
    worker->timeout_s =
        patience * json_number_value(json_object_get(settings_of(worker)->stored, "timeout_s"));
    worker->observations =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)oc_observation_free);
    return worker;
}

oc_worker *oc_worker_new_independent(oc_template *template)
{
    oc_worker *worker = oc_worker_new(template, PATIENCE);
    worker->distrusts_cache = true;
    return worker;
}

oc_worker *oc_worker_new_control(oc_template *template)
{
    oc_worker *worker = oc_worker_new_independent(template);
    worker->ignores_recording = true;
    worker->timeout_s = MAX(worker->timeout_s, LEAST_CONTROL_TIMEOUT_S);
    return worker;
}

void oc_worker_free(oc_worker *worker)
{
    if (!worker)
        return;
    g_ptr_array_unref(worker->processes);
    g_hash_table_unref(worker->observations);
    g_ptr_array_unref(worker->follow_ups);
    g_clear_error(&worker->failure);
    g_free(worker);
}

void oc_worker_report_to(oc_worker *worker, oc_listener *listener)
{
    worker->listener = listener;
}

oc_template *oc_worker_template(const oc_worker *worker)
{
    return worker->template;
}

bool oc_worker_is_sound(const oc_worker *worker, GError **error)
{
    if (worker->failure)
        g_propagate_error(error, g_error_copy(worker->failure));
    return !worker->failure;
}

oc_observer *oc_worker_observer(oc_worker *worker)
{
    return &worker->observer;
}

/* Cases with gradients make a training graph, which is compiled in another way. So is a graph
 * with inputs that alias, whose failure would not say which case is to blame. */
typedef struct {
    const oc_lane *lane; /* eager for the requests that share no graph */
    const char *flags;
    bool has_gradients, has_aliases, is_apart;
} group;

static bool is_same_group(group a, group b)
{
    return a.lane == b.lane && g_strcmp0(a.flags, b.flags) == 0 && a.is_apart == b.is_apart &&
           a.has_gradients == b.has_gradients && a.has_aliases == b.has_aliases;
}

static group group_of(const oc_request *request)
{
    if (!oc_lane_shares_graphs(request->target.lane) || request->watched)
        return (group){OC_LANE_EAGER};
    /* A graph has one set of guards, and one case that raises would cost it all the others. */
    g_autoptr(GArray) symbols = oc_case_symbols(request->c);
    group own = {request->target.lane, request->c->flags,
                 .is_apart = symbols->len > 0 || request->may_raise};
    if (own.is_apart)
        return own;
    g_autoptr(GPtrArray) tensors = oc_case_collect(request->c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        const oc_tensor *tensor = ((const oc_value *)tensors->pdata[i])->tensor;
        own.has_gradients |= tensor->grad;
        own.has_aliases |= tensor->base != NULL;
    }
    return own;
}

static void run_group_in(oc_worker *worker, oc_process *process, const GArray *requests,
                         group wanted)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(job));
    for (guint i = 0; i < requests->len; i++) {
        const oc_request *request = &g_array_index(requests, oc_request, i);
        if (!is_same_group(group_of(request), wanted) || process_for(worker, request) != process ||
            is_played_back(worker, request))
            continue;
        g_autofree char *text = encode(request);
        if (g_hash_table_contains(worker->observations, text) || g_hash_table_contains(texts, text))
            continue;
        g_array_append_vals(jobs, &(job){text, request}, 1);
        g_hash_table_add(texts, g_steal_pointer(&text));
    }
    if (wanted.lane == OC_LANE_EAGER)
        run(worker, process, (const job *)jobs->data, jobs->len);
    else
        run_together(worker, process, (const job *)jobs->data, jobs->len,
                     wanted.is_apart ? APART : AS_ONE_GRAPH);
}

static void run_group(oc_worker *worker, const GArray *requests, group wanted)
{
    for (guint i = 0; i < requests->len; i++)
        process_for(worker, &g_array_index(requests, oc_request, i));
    for (guint i = 0; i < worker->processes->len; i++)
        run_group_in(worker, worker->processes->pdata[i], requests, wanted);
}

static GArray *list_shared_groups(const GArray *requests)
{
    GArray *groups = g_array_new(false, false, sizeof(group));
    for (guint i = 0; i < requests->len; i++) {
        group own = group_of(&g_array_index(requests, oc_request, i));
        bool is_listed = own.lane == OC_LANE_EAGER;
        for (guint k = 0; k < groups->len; k++)
            is_listed |= is_same_group(own, g_array_index(groups, group, k));
        if (!is_listed)
            g_array_append_val(groups, own);
    }
    return groups;
}

void oc_worker_prefetch(oc_worker *worker, const oc_plan *plan, const oc_case *const *cases,
                        int count)
{
    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(oc_request));
    for (int i = 0; i < count; i++)
        oc_trial_list_requests(plan, cases[i], NULL, requests);
    run_group(worker, requests, (group){OC_LANE_EAGER});
    if (!oc_lane_waits_for_eager(
            g_array_index(plan->targets, oc_target, plan->targets->len - 1).lane))
        return;
    g_array_set_size(requests, 0);
    for (int i = 0; i < count; i++)
        oc_trial_list_requests(plan, cases[i], &worker->observer, requests);
    run_group(worker, requests, (group){OC_LANE_EAGER});
    g_autoptr(GArray) groups = list_shared_groups(requests);
    for (guint i = 0; i < groups->len; i++)
        run_group(worker, requests, g_array_index(groups, group, i));
}

void oc_worker_forget_follow_ups(oc_worker *worker)
{
    for (guint i = 0; i < worker->follow_ups->len; i++)
        g_hash_table_remove(worker->observations, worker->follow_ups->pdata[i]);
    g_ptr_array_set_size(worker->follow_ups, 0);
}

oc_verdict *oc_worker_judge(oc_worker *worker, const oc_plan *plan, const oc_case *c,
                            GError **error)
{
    oc_worker_forget_follow_ups(worker);
    g_autoptr(oc_verdict) verdict = oc_trial_judge(plan, c, &worker->observer);
    return oc_worker_is_sound(worker, error) ? g_steal_pointer(&verdict) : NULL;
}

void oc_worker_forget(oc_worker *worker)
{
    g_hash_table_remove_all(worker->observations);
    for (guint i = 0; i < worker->processes->len; i++)
        if (oc_process_needs_restart(worker->processes->pdata[i]))
            oc_process_end(worker->processes->pdata[i]);
}
