#include "harness/workers/template.h"

#include "cases/base/data.h"
#include "harness/workers/toolchain.h"
#include "oracles/judges/memory.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTROL_DESCRIPTOR = 3, ANSWER_TIMEOUT_S = 300 };

typedef enum {
    HIDES_GPUS,
    HIDES_GPUS_AFTER_LOADING, /* for a --load module that cannot be imported without one */
    SERVES_GPUS,
} role;

struct oc_template {
    const oc_settings *settings;
    GMutex lock;
    GPid pid;
    oc_channel *channel;
    char *scratch;
    json_t *facts;
    GArray *targets;
    role role;
    oc_template *for_gpus;
};

static int hosted_socket = -1, hosted_stderr = -1;

const GOptionEntry oc_host_option[] = {
    {"template-socket", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &hosted_socket},
    {"template-stderr", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &hosted_stderr},
    {NULL}};

static bool spawn(oc_template *template, GError **error)
{
    if (hosted_socket >= 0) {
        template->channel = oc_channel_adopt(hosted_socket, hosted_stderr);
        hosted_socket = -1;
        return true;
    }
    g_autofree char *interpreter = oc_python_find(template->settings->python, error);
    if (!interpreter)
        return false;
    g_autofree char *launcher = oc_data_path("probe/launch.py", error);
    int ends[OC_CHILD_ENDS];
    if (!launcher || !(template->channel = oc_channel_new(ends, error)))
        return false;

    g_auto(GStrv) environment =
        oc_settings_environment(template->settings, template->role != HIDES_GPUS);
    const char *arguments[] = {interpreter, launcher, NULL};
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, arguments, (const char *const *)environment,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, oc_child_detach, &(int){SIGTERM},
        -1, -1, ends[OC_CHILD_STDERR], &ends[OC_CHILD_SOCKET], &(int){CONTROL_DESCRIPTOR}, 1,
        &template->pid, NULL, NULL, NULL, error);
    close(ends[OC_CHILD_SOCKET]);
    close(ends[OC_CHILD_STDERR]);
    if (started)
        oc_channel_watch(template->channel, template->pid);
    return started;
}

/* The signal that has just ended the template, or 0. It stays to be reaped. */
static int find_fatal_signal(GPid pid)
{
    enum { MOST_WAITED_MS = 1000 };
    siginfo_t end = {0};
    for (int waited = 0; waited < MOST_WAITED_MS && !end.si_pid; waited++) {
        waitid(P_PID, (id_t)pid, &end, WEXITED | WNOHANG | WNOWAIT);
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    return end.si_code == CLD_KILLED ? end.si_status : 0;
}

static void report_silence(oc_template *template, oc_channel_event event, GError **error)
{
    if (event == OC_CHANNEL_STOPPED) {
        oc_fail(error, OC_ERROR_ENVIRONMENT, "stopped while PyTorch was starting");
        return;
    }
    int number = event == OC_CHANNEL_CLOSED && !template->facts && template->pid
                     ? find_fatal_signal(template->pid)
                     : 0;
    if (oc_signal_is_from_outside(number)) {
        oc_fail(error, OC_ERROR_ENVIRONMENT, "%s was killed from outside by SIG%s",
                template->settings->python, sigabbrev_np(number));
        return;
    }
    g_autofree char *tail = oc_channel_stderr_tail(template->channel);
    const char *last_line = tail && strrchr(tail, '\n') ? strrchr(tail, '\n') + 1 : tail;
    oc_fail(error, template->facts ? OC_ERROR_ENVIRONMENT : OC_ERROR_IMPORT, "%s %s %s%s%s",
            template->settings->python, event == OC_CHANNEL_TIMED_OUT ? "hung" : "ended",
            template->facts ? "unexpectedly" : "before it had imported PyTorch", tail ? ": " : "",
            tail ? last_line : "");
}

/* Releases `request`. */
static json_t *ask(oc_template *template, json_t *request, const int *passed, GError **error)
{
    g_autofree char *text = json_dumps(request, JSON_COMPACT);
    json_decref(request);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&template->lock);
    oc_channel_send(template->channel, text, passed);
    json_t *answer;
    oc_channel_event event =
        oc_channel_receive(template->channel, ANSWER_TIMEOUT_S, !template->facts, &answer, NULL);
    if (event != OC_CHANNEL_RECEIVED)
        report_silence(template, event, error);
    return answer;
}

static void add_devices(const oc_template *template, json_t *greeting)
{
    json_t *served = json_array(), *hiding = json_array();
    const GPtrArray *types = template->settings->device_pool->gpu_types;
    for (guint i = 0; i < types->len; i++)
        if (oc_device_kind_of(types->pdata[i]).has_driver == (template->role == SERVES_GPUS))
            json_array_append_new(served, json_string(types->pdata[i]));
    for (const oc_device_kind *kind = oc_device_kinds; kind->name; kind++)
        if (kind->hiding && template->role == HIDES_GPUS_AFTER_LOADING)
            json_array_append_new(hiding, json_string(kind->hiding));
    json_object_update_new(greeting, json_pack("{so so sb}", "gpus", served, "hiding", hiding,
                                               "loads_late", template->role == SERVES_GPUS));
}

static bool greet(oc_template *template, GError **error)
{
    const GArray *targets = template->targets;
    g_autofree char *hooks = oc_library_path("libopconform-hooks.so", error);
    if (!hooks)
        return false;
    json_t *lanes = json_array();
    for (guint i = 0; i < targets->len; i++) {
        const oc_lane *lane = g_array_index(targets, oc_target, i).lane;
        json_array_append_new(lanes, json_pack("{s:s,s:s?,s:b}", "runner", lane->runner, "backend",
                                               lane->backend, "builds_kernels",
                                               oc_lane_has(lane, OC_LANE_BUILDS_KERNELS)));
    }
    json_t *greeting = json_deep_copy(template->settings->stored);
    json_object_set_new(greeting, "lanes", lanes);
    json_object_set_new(greeting, "hooks", json_string(hooks));
    json_object_set_new(greeting, "poisons", json_pack("[ii]", OC_POISON, OC_OTHER_POISON));
    if (template->settings->notes_startup)
        json_object_set_new(greeting, "notes_startup", json_true());
    add_devices(template, greeting);
    json_object_set_new(greeting, "scratch", json_string(template->scratch));
    g_autofree char *cache = oc_compiler_cache_path();
    json_object_set_new(greeting, "compiler_cache", json_string(cache ? cache : template->scratch));
    template->facts = ask(template, greeting, NULL, error);
    if (!template->facts)
        return false;
    const char *trouble = oc_template_fact(template, "trouble");
    if (trouble)
        return oc_fail(error, OC_ERROR_ENVIRONMENT, "PyTorch cannot start: %s", trouble);
    const char *key = oc_template_fact(template, "unknown_key");
    if (key)
        return oc_fail(error, OC_ERROR_INPUT, "--config %s: PyTorch %s has no such setting", key,
                       oc_template_fact(template, "torch_version"));
    if (oc_template_fact(template, "unknown_name"))
        return oc_fail(error, OC_ERROR_INPUT, "%s", oc_template_fact(template, "unknown_name"));
    const char *module = oc_template_fact(template, "unimportable");
    if (!module)
        return true;
    g_autofree char *cause = g_strdelimit(g_strdup(oc_template_fact(template, "cause")), "\n", ' ');
    return oc_fail(error, OC_ERROR_IMPORT, "%s cannot import %s: %s", template->settings->python,
                   module, cause);
}

static oc_template *start(const oc_settings *settings, const GArray *targets, role own,
                          GError **error)
{
    g_autoptr(oc_template) template = g_new0(oc_template, 1);
    template->settings = settings;
    template->targets = g_array_copy((GArray *)targets);
    template->role = own;
    g_mutex_init(&template->lock);
    template->scratch = g_dir_make_tmp("opconform-XXXXXX", error);
    if (template->scratch && spawn(template, error) && greet(template, error))
        return g_steal_pointer(&template);
    const char *cause = oc_template_fact(template, "cause");
    if (own != HIDES_GPUS || !cause || !g_regex_match_simple("CUDA|XPU|GPU", cause, 0, 0))
        return NULL;
    g_clear_error(error);
    return start(settings, targets, HIDES_GPUS_AFTER_LOADING, error);
}

oc_template *oc_template_start(const oc_settings *settings, const GArray *targets, GError **error)
{
    return start(settings, targets, HIDES_GPUS, error);
}

bool oc_template_is_built_for(const oc_template *template, const char *gpu_type)
{
    return g_strcmp0(oc_template_fact(template, "gpu_type"), gpu_type) == 0;
}

oc_template *oc_template_for(oc_template *template, const char *type, GError **error)
{
    if (!oc_template_is_built_for(template, type) ||
        !g_ptr_array_find(template->settings->device_pool->gpu_types, g_intern_string(type), NULL))
        return template;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&template->lock);
    if (!template->for_gpus)
        template->for_gpus = start(template->settings, template->targets, SERVES_GPUS, error);
    return template->for_gpus;
}

/* The template clears up when it is told to end, but an import that hangs may not listen. */
static void end_process(GPid pid)
{
    enum { GRACE_MS = 3000, STEP_MS = 2 };
    kill(pid, SIGTERM);
    for (int waited = 0; waited < GRACE_MS; waited += STEP_MS) {
        if (waitpid(pid, NULL, WNOHANG) != 0)
            return;
        g_usleep(STEP_MS * G_TIME_SPAN_MILLISECOND);
    }
    kill(-pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

void oc_template_free(oc_template *template)
{
    if (!template)
        return;
    oc_template_free(template->for_gpus);
    g_array_unref(template->targets);
    oc_channel_free(template->channel);
    if (template->pid > 0)
        end_process(template->pid);
    if (template->scratch)
        g_rmdir(template->scratch);
    g_free(template->scratch);
    json_decref(template->facts);
    g_mutex_clear(&template->lock);
    g_free(template);
}

const oc_settings *oc_template_settings(const oc_template *template)
{
    return template->settings;
}

const char *oc_template_fact(const oc_template *template, const char *key)
{
    return json_string_value(json_object_get(template->facts, key));
}

oc_catalog *oc_template_catalog(oc_template *template, json_t *names, GError **error)
{
    json_auto_t *described =
        ask(template, json_pack("{ss so?}", "do", "catalog", "names", names), NULL, error);
    return described ? oc_catalog_parse(described, error) : NULL;
}

oc_channel *oc_template_fork(oc_template *template, int *pid, GError **error)
{
    int ends[OC_CHILD_ENDS];
    oc_channel *channel = oc_channel_new(ends, error);
    if (!channel)
        return NULL;
    json_auto_t *answer = ask(template, json_pack("{ss}", "do", "fork"), ends, error);
    close(ends[OC_CHILD_SOCKET]);
    close(ends[OC_CHILD_STDERR]);
    if (!answer) {
        oc_channel_free(channel);
        return NULL;
    }
    *pid = (int)json_integer_value(json_object_get(answer, "pid"));
    oc_channel_watch(channel, *pid);
    return channel;
}

int oc_template_end_worker(oc_template *template, int pid, bool is_dying)
{
    json_auto_t *answer =
        ask(template, json_pack("{ss si sb}", "do", "end", "pid", pid, "is_dying", is_dying), NULL,
            NULL);
    return answer ? (int)json_integer_value(json_object_get(answer, "status")) : -1;
}

json_t *oc_template_ask(oc_template *template, json_t *question, double timeout_s,
                        bool may_be_stopped, GError **error)
{
    g_autofree char *text = json_dumps(question, JSON_COMPACT);
    json_decref(question);
    int pid;
    oc_channel *channel = oc_template_fork(template, &pid, error);
    if (!channel)
        return NULL;
    json_t *answer = NULL;
    oc_channel_send(channel, text, NULL);
    oc_channel_receive(channel, timeout_s, may_be_stopped, &answer, NULL);
    oc_template_end_worker(template, pid, false);
    oc_channel_free(channel);
    return answer;
}
