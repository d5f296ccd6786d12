#include "harness/workers/process.h"

#include "cases/notation/notation.h"
#include "harness/workers/stop.h"
#include "harness/workers/torch_devices.h"
#include "oracles/judges/skip_reason.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { START_TIMEOUT_S = 120 };
/* These bound how long a damaged heap or leaked memory can stay around. */
enum { MOST_WORK = 20000, WORK_BETWEEN_MEASUREMENTS = 256, MOST_GROWTH_BYTES = 512 << 20 };
/* A GPU's libraries load at their first use, which takes long and takes memory of the host. */
enum { GROWTH_FOR_LIBRARIES = 4, LEAST_LOADED_BYTES = 1 << 20, LONGEST_LOADING_S = 120 };
enum { FIRST_WAIT_US = G_USEC_PER_SEC / 4, LONGEST_WAIT_US = 8 * G_USEC_PER_SEC };

/* The processes that hold a context on a GPU: this thread's, and the number of all. */
static _Thread_local GSList *own_contexts;
static int contexts;

static const char KILLED[] = "KilledFromOutside";

static void forget(oc_process *process)
{
    if (g_slist_find(own_contexts, process))
        g_atomic_int_add(&contexts, -1);
    own_contexts = g_slist_remove(own_contexts, process);
    oc_channel_free(process->channel);
    *process =
        (oc_process){process->template, process->gpu, process->distrusts_cache, process->listener};
}

void oc_process_end(oc_process *process)
{
    if (process->channel)
        oc_template_end_worker(process->parent, process->pid, false);
    forget(process);
}

typedef struct {
    int64_t resident, own; /* the second leaves out the pages of files */
} memory;

static memory measure(int pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", pid), *text = NULL;
    char *pages = g_file_get_contents(path, &text, NULL, NULL) ? strchr(text, ' ') : NULL;
    int64_t resident = pages ? g_ascii_strtoll(pages, &pages, 10) * sysconf(_SC_PAGESIZE) : 0;
    int64_t shared = pages ? g_ascii_strtoll(pages, NULL, 10) * sysconf(_SC_PAGESIZE) : 0;
    return (memory){resident, resident - shared};
}

bool oc_process_needs_restart(oc_process *process)
{
    if (process->work_done - process->measured_at < WORK_BETWEEN_MEASUREMENTS)
        return false;
    process->measured_at = process->work_done;
    return process->work_done >= MOST_WORK ||
           measure(process->pid).own - process->first_bytes >
               (int64_t)MOST_GROWTH_BYTES * (process->gpu ? GROWTH_FOR_LIBRARIES : 1);
}

static void send_setup(oc_process *process)
{
    const oc_device *gpu = process->gpu;
    oc_device_kind kind = oc_device_kind_of(gpu ? gpu->type : "cpu");
    json_auto_t *setup = json_pack("{ss si sb s[s*s*s*] sb}", "type", kind.name, "index",
                                   gpu && !gpu->pin ? gpu->index : 0, "has_driver", kind.has_driver,
                                   "environment", gpu ? gpu->pin : NULL, kind.for_worker[0],
                                   kind.for_worker[1], "distrusts_cache", process->distrusts_cache);
    if (process->listener)
        json_object_set_new(setup, "watched", json_deep_copy(process->listener->watched));
    g_autofree char *text = json_dumps(setup, JSON_COMPACT);
    oc_channel_send(process->channel, text, NULL);
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static char *find_start_failure(oc_process *process, const json_t *answer)
{
    if (!answer) {
        g_autofree char *tail = oc_channel_stderr_tail(process->channel);
        return g_strjoin(": ", "it died or hung", tail, NULL);
    }
    if (text_of(answer, "failure"))
        return g_strdup(text_of(answer, "failure"));
    if (process->gpu && g_strcmp0(text_of(answer, "uuid"), process->gpu->row.uuid) != 0)
        return g_strdup_printf("%s gave it another device", process->gpu->pin);
    return NULL;
}

static void note_losses(const oc_process *process, const json_t *answer)
{
    const char *device = process->gpu ? process->gpu->row.device : "cpu";
    oc_device_pool *pool = oc_template_settings(process->template)->device_pool;
    oc_device_pool_note_loss(pool, "guarded memory", device, text_of(answer, "unguarded"));
    oc_device_pool_note_loss(pool, "reading through the driver", device, text_of(answer, "unread"));
    oc_device_pool_note_loss(pool, "testing strides, offsets and aliases", device,
                             text_of(answer, "opaque"));
}

/* Sets `*failure` where the process could not start, unless the run was stopped or the error is
 * set.
 */
static bool try_start(oc_process *process, char **failure, GError **error)
{
    const char *type = process->gpu ? process->gpu->type : "cpu";
    if (!(process->parent = oc_template_for(process->template, type, error)) ||
        !(process->channel = oc_template_fork(process->parent, &process->pid, error)))
        return false;
    send_setup(process);
    json_auto_t *answer = NULL;
    oc_channel_event event =
        oc_channel_receive(process->channel, START_TIMEOUT_S, true, &answer, NULL);
    *failure = event == OC_CHANNEL_STOPPED ? NULL : find_start_failure(process, answer);
    if (*failure || event == OC_CHANNEL_STOPPED) {
        oc_process_end(process);
        return false;
    }
    note_losses(process, answer);
    process->first_bytes = measure(process->pid).own;
    if (process->gpu) {
        own_contexts = g_slist_prepend(own_contexts, process);
        g_atomic_int_inc(&contexts);
    }
    return true;
}

/* A thread first gives up its idle contexts, so one that waits holds none and the run shrinks to
 * what fits. Its patience lasts while another thread has one. */
static bool make_room(const oc_process *process, gint64 *wait_us, gint64 *deadline_us)
{
    oc_device_pool_note_loss(oc_template_settings(process->template)->device_pool,
                             "running every worker at once", process->gpu->row.device,
                             "it is out of memory, so they wait in turn");
    if (!*deadline_us || g_atomic_int_get(&contexts) > 0)
        *deadline_us = g_get_monotonic_time() + (gint64)START_TIMEOUT_S * G_USEC_PER_SEC;
    bool had_own = own_contexts != NULL;
    while (own_contexts)
        oc_process_end(own_contexts->data);
    for (gint64 left = had_own ? 0 : *wait_us; left > 0 && !oc_stop_was_requested();
         left -= FIRST_WAIT_US)
        g_usleep(FIRST_WAIT_US);
    *wait_us = MIN(*wait_us * 2, LONGEST_WAIT_US);
    return g_get_monotonic_time() < *deadline_us;
}

static bool start(oc_process *process, GError **error)
{
    for (gint64 wait_us = FIRST_WAIT_US, deadline_us = 0; !oc_stop_was_requested();) {
        g_autofree char *failure = NULL;
        bool has_started = try_start(process, &failure, error);
        if (!failure)
            return has_started;
        if (process->gpu && oc_says_out_of_memory(failure) &&
            make_room(process, &wait_us, &deadline_us))
            continue;
        g_autofree char *reason = g_strconcat("a worker could not start: ", failure, NULL);
        if (process->gpu)
            oc_device_retire(process->gpu, reason);
        else
            oc_fail(error, OC_ERROR_ENVIRONMENT, "%s", reason);
        break;
    }
    return false;
}

bool oc_process_send(oc_process *process, const char *batch, GError **error)
{
    if (oc_stop_was_requested() || oc_device_retirement(process->gpu) ||
        (!process->channel && !start(process, error)))
        return false;
    oc_channel_send(process->channel, batch, NULL);
    return true;
}

oc_observation *oc_process_unsent(const oc_process *process)
{
    const char *reason = oc_device_retirement(process->gpu);
    return reason ? oc_skipped_observation(OC_DEVICE_RETIRED, reason)
                  : oc_observation_new(OC_NOT_RUN, "not run");
}

static oc_observation *observe_death(oc_outcome outcome, const char *how, const char *tail)
{
    oc_observation *observation = oc_observation_new(outcome, how);
    observation->stderr_tail = oc_arena_text(observation->arena, tail);
    return observation;
}

static oc_observation *observe_end(oc_process *process, oc_channel_event event, double timeout_s,
                                   GError **error)
{
    g_autofree char *tail = oc_channel_stderr_tail(process->channel);
    const char *assertion = process->gpu ? oc_device_kind_of(process->gpu->type).assertion : NULL;
    int status = oc_template_end_worker(process->parent, process->pid, event == OC_CHANNEL_CLOSED);
    forget(process);
    if (status < 0 && !*error)
        oc_fail(error, OC_ERROR_ENVIRONMENT, "the process that forks workers has died");
    if (status < 0 || event == OC_CHANNEL_STOPPED)
        return oc_observation_new(OC_NOT_RUN, "not run");

    if (event == OC_CHANNEL_CLOSED && WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT &&
        assertion && tail && strstr(tail, assertion))
        return oc_skipped_observation(OC_DEVICE_ASSERTION, tail);

    g_autofree char *how = NULL;
    if (event == OC_CHANNEL_TIMED_OUT)
        how = g_strdup_printf("no answer within %g s", timeout_s);
    else if (event == OC_CHANNEL_CLOSED)
        how = oc_wait_status_print(status);
    else
        how = g_strdup("the worker sent a garbled reply");
    if (event == OC_CHANNEL_CLOSED && WIFSIGNALED(status) &&
        oc_signal_is_from_outside(WTERMSIG(status)))
        return oc_skipped_observation(KILLED, how);
    return observe_death(event == OC_CHANNEL_TIMED_OUT ? OC_HUNG : OC_CRASHED, how, tail);
}

bool oc_process_was_killed(const oc_observation *reply)
{
    return reply->exception == KILLED;
}

/* An assertion is how a GPU kernel refuses its data, where the CPU's would raise. */
static oc_observation *observe_fault(oc_process *process, const json_t *reply)
{
    const json_t *fault = json_object_get(reply, "fault");
    g_autofree char *tail = oc_channel_stderr_tail(process->channel);
    oc_process_end(process);
    const char *text = text_of(fault, "text") ? text_of(fault, "text") : "device fault";
    if (json_is_true(json_object_get(fault, "is_assertion")))
        return oc_skipped_observation(OC_DEVICE_ASSERTION, text);
    return observe_death(OC_CRASHED, text, tail);
}

static oc_channel_event await_reply(oc_process *process, double timeout_s, json_t **reply,
                                    GBytes **raw)
{
    int64_t before = process->gpu ? measure(process->pid).resident : 0;
    for (int turn = 1;; turn++) {
        oc_channel_event event = oc_channel_receive(process->channel, timeout_s, true, reply, raw);
        if (event != OC_CHANNEL_TIMED_OUT || !process->gpu || turn * timeout_s > LONGEST_LOADING_S)
            return event;
        int64_t now = measure(process->pid).resident;
        if (now - before < LEAST_LOADED_BYTES)
            return event;
        before = now;
    }
}

oc_observation *oc_process_receive(oc_process *process, const oc_request *request, double timeout_s,
                                   GError **error)
{
    json_auto_t *reply = NULL;
    g_autoptr(GBytes) raw = NULL;
    oc_channel_event event = await_reply(process, timeout_s, &reply, &raw);
    if (text_of(reply, "trouble")) {
        if (!*error)
            oc_fail(error, OC_ERROR_ENVIRONMENT, "%s", text_of(reply, "trouble"));
        oc_process_end(process);
        return oc_observation_new(OC_NOT_RUN, "not run");
    }
    if (process->listener && json_object_get(reply, "reached"))
        process->listener->hear(process->listener, request, json_object_get(reply, "reached"));
    g_autoptr(oc_observation) observation = NULL;
    if (json_object_get(reply, "fault"))
        observation = observe_fault(process, reply);
    else if (!reply || !(observation = oc_observation_parse(reply, raw)))
        observation = observe_end(process, event, timeout_s, error);

    if (process->gpu && !process->channel && observation->outcome != OC_NOT_RUN) {
        g_autofree char *text = oc_case_print(request->c);
        oc_device_check_after(process->template, process->gpu, text);
    }
    if (oc_device_retirement(process->gpu)) {
        oc_process_end(process);
        return oc_process_unsent(process);
    }
    /* PyTorch takes a pluggable allocator's NULL for an address, so whatever followed is void. */
    if (json_object_get(reply, "exhausted"))
        return oc_skipped_observation("OutOfMemoryError", "the device refused an allocation");
    return g_steal_pointer(&observation);
}
