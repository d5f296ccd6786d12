#include "harness/workers/stop.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

static int descriptor = -1;
static atomic_bool requested, signalled;

void oc_stop_request(void)
{
    requested = true;
    eventfd_write(descriptor, 1);
}

void oc_stop_withdraw(void)
{
    eventfd_t requests;
    if (atomic_exchange(&requested, false))
        eventfd_read(descriptor, &requests);
    if (signalled)
        oc_stop_request();
}

static void on_signal(int number G_GNUC_UNUSED)
{
    int saved = errno;
    signalled = true;
    oc_stop_request();
    errno = saved;
}

static void let_write_fail(int number G_GNUC_UNUSED)
{
}

void oc_stop_on_signals(void)
{
    descriptor = eventfd(0, EFD_CLOEXEC);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A file size limit is then an error like a full disk. Children would inherit SIG_IGN. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = let_write_fail}, NULL);
}

bool oc_stop_was_requested(void)
{
    return requested;
}

bool oc_stop_was_signalled(void)
{
    return signalled;
}

int oc_stop_descriptor(void)
{
    return descriptor;
}
