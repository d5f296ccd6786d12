#include "harness/run/capture.h"

#include "cases/base/data.h"
#include "cases/import/log.h"
#include "cases/notation/notation.h"
#include "harness/cli.h"
#include "harness/workers/template.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_DESCRIPTOR = 3, MOST_ALIKE = 4 };

static void end_with_parent(void *unused)
{
    (void)unused;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Returns the stream of the child's log. */
static FILE *spawn(const oc_capture *capture, GPid *pid, GError **error)
{
    g_autofree char *interpreter = oc_python_find(oc_python_choose(NULL), error);
    g_autofree char *launcher = interpreter ? oc_data_path("probe/launch.py", error) : NULL;
    int ends[2];
    if (!launcher)
        return NULL;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        oc_fail(error, OC_ERROR_ENVIRONMENT, "cannot make a pipe: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_add(arguments, interpreter);
    g_ptr_array_add(arguments, launcher);
    g_autofree char *window = g_strdup_printf("%d", capture->window);
    g_ptr_array_add(arguments, capture->window ? "windows" : "record");
    if (capture->window)
        g_ptr_array_add(arguments, window);
    for (char **word = capture->script; word && *word; word++)
        g_ptr_array_add(arguments, *word);
    g_ptr_array_add(arguments, NULL);
    /* GLib may close the descriptor that it is given, so it gets one of its own. */
    int script_stdout = fcntl(capture->output ? STDOUT_FILENO : STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)arguments->pdata, NULL,
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CHILD_INHERITS_STDIN, end_with_parent, NULL, -1,
        script_stdout, -1, &ends[1], &(int){LOG_DESCRIPTOR}, 1, pid, NULL, NULL, NULL, error);
    close(script_stdout);
    close(ends[1]);
    if (started)
        return fdopen(ends[0], "r");
    close(ends[0]);
    return NULL;
}

static bool refuse_output(const char *path, GError **error)
{
    return oc_fail(error, OC_ERROR_ENVIRONMENT, "cannot write to %s: %s",
                   path ? path : "standard output", g_strerror(errno));
}

static bool write_case(const char *path, FILE **output, const char *text, GError **error)
{
    if (!*output)
        *output = path ? fopen(path, "we") : stdout;
    return (*output && fprintf(*output, "%s\n", text) > 0 && fflush(*output) == 0) ||
           refuse_output(path, error);
}

static void say_once(GHashTable *said, const char *op, const GError *refusal)
{
    char *text = g_strdup_printf("left out a call of %s:%s", op ? op : "an operator",
                                 strchr(refusal->message, ' '));
    if (g_hash_table_add(said, text))
        oc_cli_message("%s", text);
}

#define PROGRAM_PREFIX "Program: "

/* NULL where `ops` matches none of its calls, or an earlier one differed only in values, as the
 * steps of a training loop do. A call that cases cannot spell is named by its own line. */
static char *read_program(const oc_capture *capture, GHashTable *seen, char *line)
{
    g_autoptr(oc_case) c = oc_case_parse(g_strchomp(line) + strlen(PROGRAM_PREFIX), NULL);
    if (!c)
        return NULL;
    g_autofree char *text = oc_case_print(c);
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) floats = oc_case_collect(c, OC_VALUE_FLOAT);
    bool is_wanted = false;
    for (guint i = 0; i < calls->len; i++)
        is_wanted |= oc_globs_match(capture->ops, ((const oc_value *)calls->pdata[i])->text);
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        tensor->fill = tensor->data = NULL;
    }
    for (guint i = 0; i < floats->len; i++)
        ((oc_value *)floats->pdata[i])->real = 0;
    return is_wanted && g_hash_table_add(seen, oc_case_print(c)) ? g_steal_pointer(&text) : NULL;
}

static bool copy_cases(const oc_capture *capture, FILE *input, int *cases, GError **error)
{
    g_autoptr(oc_log) log = oc_log_new(capture->ops, capture->script ? MOST_ALIKE : 0);
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    FILE *output = NULL;
    char *line = NULL;
    bool is_written = true;
    for (size_t room = 0; is_written && getline(&line, &room, input) > 0;) {
        g_autoptr(GError) refusal = NULL;
        g_autofree char *text = g_str_has_prefix(line, PROGRAM_PREFIX)
                                    ? read_program(capture, programs, line)
                                    : oc_log_read_line(log, line, &refusal);
        if (refusal)
            say_once(said, oc_log_operator(log), refusal);
        if (text && (is_written = write_case(capture->output, &output, text, error)))
            ++*cases;
    }
    free(line);
    if (output && output != stdout && fclose(output) != 0 && is_written)
        return refuse_output(capture->output, error);
    return is_written;
}

bool oc_capture_calls(const oc_capture *capture, int *cases, GError **error)
{
    GPid pid = 0;
    *cases = 0;
    FILE *input = spawn(capture, &pid, error);
    if (!input)
        return false;
    bool is_written = copy_cases(capture, input, cases, error);
    if (!is_written)
        kill(pid, SIGKILL);
    (void)fclose(input);
    int status = 0;
    waitpid(pid, &status, 0);
    if (!is_written || status == 0)
        return is_written;
    g_autofree char *ending = oc_wait_status_print(status);
    return oc_fail(error, OC_ERROR_ENVIRONMENT, "%s %s%s; kept the %d cases recorded until then",
                   capture->script ? capture->script[0] : "OpInfo",
                   WIFSIGNALED(status) ? "was " : "", ending, *cases);
}
