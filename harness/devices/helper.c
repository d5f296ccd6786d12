#include "harness/devices/helper.h"

#include "cases/base/data.h"
#include "harness/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* A driver can take many seconds to wake a machine's GPUs. */
enum { PATIENCE_S = 120 };

/* False if the pipe stays open and silent for too long. */
static bool read_to_end(int descriptor, GString *text)
{
    for (;;) {
        int ready = poll(&(struct pollfd){descriptor, POLLIN}, 1, PATIENCE_S * 1000);
        if (ready == 0)
            return false;
        char bytes[4096];
        ssize_t count = ready > 0 ? read(descriptor, bytes, sizeof bytes) : -1;
        if (count > 0)
            g_string_append_len(text, bytes, count);
        else if (count == 0 || errno != EINTR)
            return true;
    }
}

bool oc_device_helper_run(const char *verb, const char *type, const char *index, char **output)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *program = oc_library_path("device-helper", &error);
    char *arguments[] = {program, (char *)verb, (char *)type, (char *)index, NULL};
    GPid pid;
    int descriptor;
    if (!program ||
        !g_spawn_async_with_pipes(NULL, arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD, oc_child_detach,
                                  &(int){SIGKILL}, &pid, NULL, &descriptor, NULL, &error)) {
        *output = g_strdup(error->message);
        return false;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    bool has_ended = read_to_end(descriptor, text);
    close(descriptor);
    if (!has_ended) {
        kill(pid, SIGKILL); /* not awaited, since a process that is stuck in a driver cannot die */
        *output = g_strdup_printf("the driver gave no answer within %d s", PATIENCE_S);
        return false;
    }
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    g_autofree char *ending = oc_wait_status_print(status);
    if (status != 0 && (!WIFEXITED(status) || text->len == 0))
        g_string_printf(text, "the process that calls the driver ended: %s", ending);
    if (g_str_has_suffix(text->str, "\n"))
        g_string_truncate(text, text->len - 1);
    *output = g_utf8_make_valid(text->str, -1);
    return status == 0;
}
