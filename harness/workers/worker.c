#include "harness/workers/worker.h"

#include "harness/workers/stop.h"

/* Bounds how long leaked memory or a damaged heap can stay around. */
enum { REQUESTS_PER_PROCESS = 20000 };

struct oc_worker {
    oc_observer observer;
    oc_template *template;
    double timeout_s;
    oc_channel *channel; /* NULL while there is no process */
    int pid;
    int served;
    GHashTable *observations; /* by the text of the request */
    GError *failure;          /* of the harness, not of a case */
};

static int end_process(oc_worker *worker)
{
    if (!worker->channel)
        return 0;
    int status = oc_template_end_worker(worker->template, worker->pid);
    g_clear_pointer(&worker->channel, oc_channel_free);
    worker->served = 0;
    return status;
}

static oc_observation *observe_end(oc_worker *worker, oc_channel_event event)
{
    g_autofree char *tail = oc_channel_stderr_tail(worker->channel);
    int status = end_process(worker);
    if (status < 0 && !worker->failure)
        oc_fail(&worker->failure, OC_ERROR_ENVIRONMENT, "the process that forks workers has died");
    if (status < 0 || event == OC_CHANNEL_STOPPED)
        return oc_observation_new(OC_NOT_RUN, "not run");

    g_autofree char *how = NULL;
    if (event == OC_CHANNEL_TIMED_OUT)
        how = g_strdup_printf("no answer within %g s", worker->timeout_s);
    else if (event == OC_CHANNEL_CLOSED)
        how = oc_wait_status_print(status);
    else
        how = g_strdup("the worker sent a garbled reply");
    oc_observation *observation =
        oc_observation_new(event == OC_CHANNEL_TIMED_OUT ? OC_HUNG : OC_CRASHED, how);
    observation->stderr_tail = oc_arena_text(observation->arena, tail);
    return observation;
}

static oc_observation *receive(oc_worker *worker)
{
    json_auto_t *reply = NULL;
    oc_channel_event event = oc_channel_receive(worker->channel, worker->timeout_s, true, &reply);
    oc_observation *observation = reply ? oc_observation_parse(reply) : NULL;
    worker->served++;
    return observation ? observation : observe_end(worker, event);
}

static bool send_batch(oc_worker *worker, char *const *texts, guint count)
{
    if (worker->failure || oc_stop_was_requested())
        return false;
    if (!worker->channel)
        worker->channel = oc_template_fork(worker->template, &worker->pid, &worker->failure);
    if (!worker->channel)
        return false;
    g_autoptr(GString) batch = g_string_new("[");
    for (guint i = 0; i < count; i++) {
        g_string_append(batch, texts[i]);
        g_string_append_c(batch, i + 1 < count ? ',' : ']');
    }
    oc_channel_send(worker->channel, batch->str, NULL);
    return true;
}

/* Replies come one for each request and in order, so a death belongs to the first unanswered one;
 * the rest go to the next process. Takes over the texts. */
static void run(oc_worker *worker, char *const *texts, guint count)
{
    bool is_sent = false;
    for (guint i = 0; i < count; i++) {
        if (!is_sent || !worker->channel)
            is_sent = send_batch(worker, texts + i, count - i);
        g_hash_table_replace(worker->observations, texts[i],
                             is_sent ? receive(worker) : oc_observation_new(OC_NOT_RUN, "not run"));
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
    char *text = encode(request);
    const oc_observation *known = g_hash_table_lookup(worker->observations, text);
    if (known) {
        g_free(text);
        return known;
    }
    run(worker, &text, 1);
    return g_hash_table_lookup(worker->observations, text);
}

oc_worker *oc_worker_new(oc_template *template, double patience)
{
    oc_worker *worker = g_new0(oc_worker, 1);
    worker->observer.observe = observe;
    worker->template = template;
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
    g_clear_error(&worker->failure);
    g_free(worker);
}

oc_observer *oc_worker_observer(oc_worker *worker)
{
    return &worker->observer;
}

void oc_worker_prefetch(oc_worker *worker, const oc_plan *plan, const oc_case *const *cases,
                        int count)
{
    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(oc_request));
    for (int i = 0; i < count; i++)
        oc_trial_list_first_requests(plan, cases[i], requests);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (guint i = 0; i < requests->len; i++) {
        g_autofree char *text = encode(&g_array_index(requests, oc_request, i));
        if (!g_hash_table_contains(worker->observations, text) &&
            !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
            g_ptr_array_add(texts, g_steal_pointer(&text));
    }
    run(worker, (char *const *)texts->pdata, texts->len);
}

oc_verdict *oc_worker_judge(oc_worker *worker, const oc_plan *plan, const oc_case *c,
                            GError **error)
{
    oc_verdict *verdict = oc_trial_judge(plan, c, &worker->observer);
    if (!verdict && worker->failure)
        g_propagate_error(error, g_error_copy(worker->failure));
    return verdict;
}

void oc_worker_forget(oc_worker *worker)
{
    g_hash_table_remove_all(worker->observations);
    if (worker->served >= REQUESTS_PER_PROCESS)
        end_process(worker);
}
