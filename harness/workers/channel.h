/* The socket to one child process, and the end of what that child wrote to stderr. A message is
 * two 32-bit lengths, a JSON text, then raw bytes. */
#pragma once

#include "cases/base/error.h"

#include <jansson.h>

typedef struct oc_channel oc_channel;

typedef enum {
    OC_CHANNEL_RECEIVED,
    OC_CHANNEL_CLOSED,
    OC_CHANNEL_GARBLED,
    OC_CHANNEL_TIMED_OUT,
    OC_CHANNEL_STOPPED,
} oc_channel_event;

enum { OC_CHILD_SOCKET, OC_CHILD_STDERR, OC_CHILD_ENDS };

/* The caller hands `child_ends` to the child, then closes them. */
oc_channel *oc_channel_new(int child_ends[OC_CHILD_ENDS], GError **error);
/* Takes over the other ends of a child that someone else has started. */
oc_channel *oc_channel_adopt(int socket, int stderr_pipe);
void oc_channel_free(oc_channel *channel);

/* `passed` is NULL, or the ends of another channel. A dead child shows at the next receive. */
void oc_channel_send(oc_channel *channel, const char *text, const int passed[OC_CHILD_ENDS]);

/* Unless bytes are waiting, sleeps. To be woken for each of many replies costs both processes. */
void oc_channel_linger(const oc_channel *channel, gulong microseconds);

/* Sets `*message` and, unless it is NULL, `*raw`, which the caller releases. Gives up early on a
 * stop only if `may_stop`. */
oc_channel_event oc_channel_receive(oc_channel *channel, double timeout_s, bool may_stop,
                                    json_t **message, GBytes **raw);

/* Makes a receive end when this process dies, even if its children keep the socket open. */
void oc_channel_watch(oc_channel *channel, int pid);

/* Valid UTF-8, or NULL where the child wrote nothing. */
char *oc_channel_stderr_tail(oc_channel *channel);
