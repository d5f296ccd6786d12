/* The bytes that a worker writes to its socket before it ends. Its stderr gets them too. */
#include "harness/workers/channel.h"
#include "cases/tests/fuzz/fuzz.h"

#include <limits.h>

/* No more than a pipe is sure to hold, since nobody reads yet. */
static void write_and_close(int end, const uint8_t *data, size_t size)
{
    g_assert_true(write(end, data, MIN(size, PIPE_BUF)) >= 0 && close(end) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[OC_CHILD_ENDS];
    oc_channel *channel = oc_channel_new(ends, NULL);
    write_and_close(ends[OC_CHILD_SOCKET], data, size);
    write_and_close(ends[OC_CHILD_STDERR], data, size);
    for (oc_channel_event event = OC_CHANNEL_RECEIVED; event == OC_CHANNEL_RECEIVED;) {
        json_auto_t *message = NULL;
        g_autoptr(GBytes) raw = NULL;
        event = oc_channel_receive(channel, 60, false, &message, &raw);
        g_assert_true(event == OC_CHANNEL_RECEIVED ? message && g_bytes_get_size(raw) < size
                                                   : !message && event != OC_CHANNEL_TIMED_OUT);
    }
    g_autofree char *tail = oc_channel_stderr_tail(channel);
    g_assert_true(!tail || g_utf8_validate(tail, -1, NULL));
    oc_channel_free(channel);
    return 0;
}
