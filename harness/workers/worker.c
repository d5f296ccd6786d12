#include "harness/workers/worker.h"

#include "cases/resize.h"
#include "harness/workers/stop.h"

/* Bounds how long leaked memory or a damaged heap can stay around. */
enum { WEAR_PER_PROCESS = 20000 };

/* How many times as long as eager a lane may take, and roughly how much more it leaves behind. */
static const int lane_weights[OC_LANE_COUNT] = {
    [OC_LANE_EAGER] = 1,  [OC_LANE_FAKE] = 1, [OC_LANE_SYMBOLIC] = 6,  [OC_LANE_UNBACKED] = 6,
    [OC_LANE_DECOMP] = 2, [OC_LANE_AOT] = 12, [OC_LANE_INDUCTOR] = 40,
};

typedef struct {
    char *text;
    oc_lane lane;
} job;

struct oc_worker {
    oc_observer observer;
    oc_template *template;
    double timeout_s;
    oc_channel *channel; /* NULL while there is no process */
    int pid;
    int wear;
    GHashTable *observations; /* by the text of the request */
    GPtrArray *follow_ups;    /* the texts of those that one trial asked for, which can be large */
    GError *failure;          /* of the harness, not of a case */
};

static int end_process(oc_worker *worker)
{
    if (!worker->channel)
        return 0;
    int status = oc_template_end_worker(worker->template, worker->pid);
    g_clear_pointer(&worker->channel, oc_channel_free);
    worker->wear = 0;
    return status;
}

static oc_observation *observe_end(oc_worker *worker, oc_channel_event event, double timeout_s)
{
    g_autofree char *tail = oc_channel_stderr_tail(worker->channel);
    int status = end_process(worker);
    if (status < 0 && !worker->failure)
        oc_fail(&worker->failure, OC_ERROR_ENVIRONMENT, "the process that forks workers has died");
    if (status < 0 || event == OC_CHANNEL_STOPPED)
        return oc_observation_new(OC_NOT_RUN, "not run");

    g_autofree char *how = NULL;
    if (event == OC_CHANNEL_TIMED_OUT)
        how = g_strdup_printf("no answer within %g s", timeout_s);
    else if (event == OC_CHANNEL_CLOSED)
        how = oc_wait_status_print(status);
    else
        how = g_strdup("the worker sent a garbled reply");
    oc_observation *observation =
        oc_observation_new(event == OC_CHANNEL_TIMED_OUT ? OC_HUNG : OC_CRASHED, how);
    observation->stderr_tail = oc_arena_text(observation->arena, tail);
    return observation;
}

static oc_observation *receive(oc_worker *worker, oc_lane lane)
{
    json_auto_t *reply = NULL;
    g_autoptr(GBytes) raw = NULL;
    double timeout_s = worker->timeout_s * lane_weights[lane];
    oc_channel_event event = oc_channel_receive(worker->channel, timeout_s, true, &reply, &raw);
    oc_observation *observation = reply ? oc_observation_parse(reply, raw) : NULL;
    worker->wear += lane_weights[lane];
    return observation ? observation : observe_end(worker, event, timeout_s);
}

static bool send_batch(oc_worker *worker, const job *jobs, guint count, bool as_one_graph)
{
    if (worker->failure || oc_stop_was_requested())
        return false;
    if (!worker->channel)
        worker->channel = oc_template_fork(worker->template, &worker->pid, &worker->failure);
    if (!worker->channel)
        return false;
    g_autoptr(GString) batch = g_string_new(as_one_graph ? "[[" : "[");
    for (guint i = 0; i < count; i++) {
        g_string_append(batch, jobs[i].text);
        g_string_append_c(batch, i + 1 < count ? ',' : ']');
    }
    g_string_append(batch, as_one_graph ? "]" : "");
    oc_channel_send(worker->channel, batch->str, NULL);
    return true;
}

static const oc_observation *keep(oc_worker *worker, const job *done, oc_observation *observation)
{
    g_hash_table_replace(worker->observations, g_strdup(done->text), observation);
    return observation;
}

/* Replies come one for each request and in order, so a death belongs to the first unanswered one;
 * the rest go to the next process. */
static void run(oc_worker *worker, const job *jobs, guint count)
{
    bool is_sent = false;
    for (guint i = 0; i < count; i++) {
        if (!is_sent || !worker->channel)
            is_sent = send_batch(worker, jobs + i, count - i, false);
        keep(worker, &jobs[i],
             is_sent ? receive(worker, jobs[i].lane) : oc_observation_new(OC_NOT_RUN, "not run"));
    }
}

/* A death here names no case, so each is then left to run alone when its judge asks. */
static void run_as_one_graph(oc_worker *worker, const job *jobs, guint count)
{
    if (count < 2 || !send_batch(worker, jobs, count, true))
        return;
    for (guint i = 0; i < count; i++) {
        g_autoptr(oc_observation) observation = receive(worker, jobs[i].lane);
        if (!worker->channel)
            return;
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
    if (!g_hash_table_contains(worker->observations, text)) {
        run(worker, &(job){text, request->target.lane}, 1);
        g_ptr_array_add(worker->follow_ups, g_strdup(text));
    }
    return g_hash_table_lookup(worker->observations, text);
}

oc_worker *oc_worker_new(oc_template *template, double patience)
{
    oc_worker *worker = g_new0(oc_worker, 1);
    worker->observer.observe = observe;
    worker->template = template;
    worker->follow_ups = g_ptr_array_new_with_free_func(g_free);
    worker->timeout_s = oc_settings_timeout(oc_template_settings(template)) * patience;
    worker->observations =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)oc_observation_free);
    return worker;
}

void oc_worker_free(oc_worker *worker)
{
    if (!worker)
        return;
    end_process(worker);
    g_hash_table_unref(worker->observations);
    g_ptr_array_unref(worker->follow_ups);
    g_clear_error(&worker->failure);
    g_free(worker);
}

oc_observer *oc_worker_observer(oc_worker *worker)
{
    return &worker->observer;
}

/* A graph has one set of symbols and one backward pass. */
static bool can_share_graph(const oc_request *request)
{
    if (!oc_lane_compiles(request->target.lane) || request->watched)
        return false;
    g_autoptr(GArray) symbols = oc_case_symbols(request->c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(request->c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++)
        if (((const oc_value *)tensors->pdata[i])->tensor->grad)
            return false;
    return symbols->len == 0;
}

/* Runs those of the requests that share a graph in this lane; for eager, those that share none. */
static void run_group(oc_worker *worker, const GArray *requests, oc_lane lane)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(job));
    for (guint i = 0; i < requests->len; i++) {
        const oc_request *request = &g_array_index(requests, oc_request, i);
        if ((can_share_graph(request) ? request->target.lane : OC_LANE_EAGER) != lane)
            continue;
        g_autofree char *text = encode(request);
        if (g_hash_table_contains(worker->observations, text) || g_hash_table_contains(texts, text))
            continue;
        g_array_append_vals(jobs, &(job){text, request->target.lane}, 1);
        g_hash_table_add(texts, g_steal_pointer(&text));
    }
    (lane == OC_LANE_EAGER ? run : run_as_one_graph)(worker, (const job *)jobs->data, jobs->len);
}

void oc_worker_prefetch(oc_worker *worker, const oc_plan *plan, const oc_case *const *cases,
                        int count)
{
    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(oc_request));
    for (int i = 0; i < count; i++)
        oc_trial_list_requests(plan, cases[i], NULL, requests);
    run_group(worker, requests, OC_LANE_EAGER);
    if (g_array_index(plan->targets, oc_target, plan->targets->len - 1).lane < OC_LANE_DECOMP)
        return;
    g_array_set_size(requests, 0);
    for (int i = 0; i < count; i++)
        oc_trial_list_requests(plan, cases[i], &worker->observer, requests);
    run_group(worker, requests, OC_LANE_EAGER);
    run_group(worker, requests, OC_LANE_AOT);
    run_group(worker, requests, OC_LANE_INDUCTOR);
}

oc_verdict *oc_worker_judge(oc_worker *worker, const oc_plan *plan, const oc_case *c,
                            GError **error)
{
    for (guint i = 0; i < worker->follow_ups->len; i++)
        g_hash_table_remove(worker->observations, worker->follow_ups->pdata[i]);
    g_ptr_array_set_size(worker->follow_ups, 0);
    oc_verdict *verdict = oc_trial_judge(plan, c, &worker->observer);
    if (!verdict && worker->failure)
        g_propagate_error(error, g_error_copy(worker->failure));
    return verdict;
}

void oc_worker_forget(oc_worker *worker)
{
    g_hash_table_remove_all(worker->observations);
    if (worker->wear >= WEAR_PER_PROCESS)
        end_process(worker);
}
