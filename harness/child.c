#include "harness/child.h"

#include <glib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void oc_child_detach(void *number)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, *(int *)number);
}

char *oc_wait_status_print(int status)
{
    if (!WIFSIGNALED(status))
        return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? g_strconcat("killed by SIG", name, NULL)
                : g_strdup_printf("killed by signal %d", WTERMSIG(status));
}

bool oc_signal_is_from_outside(int number)
{
    return number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP ||
           number == SIGXCPU;
}
