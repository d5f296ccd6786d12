#include "harness/workers/channel.h"

#include "harness/workers/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TAIL_BYTES = 2048, READ_BYTES = 64 * 1024, LARGEST_PART = 1 << 30 };

typedef struct {
    uint32_t text_bytes, raw_bytes;
} header;

struct oc_channel {
    int socket, stderr_pipe, process;
    GByteArray *received;
    GString *tail;
};

oc_channel *oc_channel_new(int child_ends[OC_CHILD_ENDS], GError **error)
{
    int sockets[2] = {-1, -1}, pipe_ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 ||
        pipe2(pipe_ends, O_CLOEXEC) != 0) {
        oc_fail(error, OC_ERROR_ENVIRONMENT, "cannot connect to a worker: %s", g_strerror(errno));
        close(sockets[0]);
        close(sockets[1]);
        return NULL;
    }
    child_ends[OC_CHILD_SOCKET] = sockets[1];
    child_ends[OC_CHILD_STDERR] = pipe_ends[1];
    return oc_channel_adopt(sockets[0], pipe_ends[0]);
}

oc_channel *oc_channel_adopt(int socket, int stderr_pipe)
{
    fcntl(stderr_pipe, F_SETFL, O_NONBLOCK);
    oc_channel *channel = g_new(oc_channel, 1);
    *channel = (oc_channel){socket, stderr_pipe, -1, g_byte_array_new(), g_string_new(NULL)};
    return channel;
}

void oc_channel_free(oc_channel *channel)
{
    if (!channel)
        return;
    close(channel->socket);
    if (channel->stderr_pipe >= 0)
        close(channel->stderr_pipe);
    if (channel->process >= 0)
        close(channel->process);
    g_byte_array_unref(channel->received);
    g_string_free(channel->tail, true);
    g_free(channel);
}

void oc_channel_watch(oc_channel *channel, int pid)
{
    /* On a kernel without pidfd, such a death is noticed at the timeout. */
    channel->process = (int)syscall(SYS_pidfd_open, pid, 0);
}

void oc_channel_send(oc_channel *channel, const char *text, const int passed[OC_CHILD_ENDS])
{
    header lengths = {(uint32_t)strlen(text), 0};
    g_autoptr(GString) frame = g_string_new_len((const char *)&lengths, sizeof lengths);
    g_string_append(frame, text);
    struct iovec rest = {frame->str, frame->len};
    struct msghdr message = {.msg_iov = &rest, .msg_iovlen = 1};
    union {
        struct cmsghdr head;
        char bytes[CMSG_SPACE(sizeof(int[OC_CHILD_ENDS]))];
    } control = {.bytes = {0}};
    if (passed) {
        control.head = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int[OC_CHILD_ENDS])),
                                        .cmsg_level = SOL_SOCKET,
                                        .cmsg_type = SCM_RIGHTS};
        memcpy(control.bytes + CMSG_LEN(0), passed, sizeof(int[OC_CHILD_ENDS]));
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
    }
    while (rest.iov_len > 0) {
        ssize_t sent = sendmsg(channel->socket, &message, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return;
        rest = (struct iovec){(char *)rest.iov_base + sent, rest.iov_len - (size_t)sent};
        message.msg_controllen = 0;
    }
}

static void drain_stderr(oc_channel *channel)
{
    char bytes[READ_BYTES];
    ssize_t count = channel->stderr_pipe < 0 ? -1 : read(channel->stderr_pipe, bytes, sizeof bytes);
    if (count == 0) {
        close(channel->stderr_pipe);
        channel->stderr_pipe = -1;
    } else if (count > 0) {
        g_string_append_len(channel->tail, bytes, count);
        if (channel->tail->len > TAIL_BYTES)
            g_string_erase(channel->tail, 0, (gssize)(channel->tail->len - TAIL_BYTES));
    }
}

char *oc_channel_stderr_tail(oc_channel *channel)
{
    drain_stderr(channel);
    g_autofree char *tail = g_utf8_make_valid(channel->tail->str, (gssize)channel->tail->len);
    return *g_strstrip(tail) ? g_steal_pointer(&tail) : NULL;
}

/* False where more bytes are needed. */
static bool take_message(oc_channel *channel, json_t **message, GBytes **raw)
{
    GByteArray *received = channel->received;
    header lengths;
    if (received->len < sizeof lengths)
        return false;
    memcpy(&lengths, received->data, sizeof lengths);
    if (lengths.text_bytes > LARGEST_PART || lengths.raw_bytes > LARGEST_PART)
        return true;
    size_t total = sizeof lengths + lengths.text_bytes + lengths.raw_bytes;
    if (received->len < total)
        return false;
    *message =
        json_loadb((const char *)received->data + sizeof lengths, lengths.text_bytes, 0, NULL);
    if (total <= READ_BYTES) {
        if (raw)
            *raw = g_bytes_new(received->data + total - lengths.raw_bytes, lengths.raw_bytes);
        g_byte_array_remove_range(received, 0, (guint)total);
        return true;
    }
    /* A large message takes the buffer with it, which would otherwise never shrink. */
    channel->received = g_byte_array_append(g_byte_array_new(), received->data + total,
                                            received->len - (guint)total);
    g_autoptr(GBytes) whole = g_byte_array_free_to_bytes(received);
    if (raw)
        *raw = g_bytes_new_from_bytes(whole, total - lengths.raw_bytes, lengths.raw_bytes);
    return true;
}

static bool read_socket(oc_channel *channel)
{
    guint8 bytes[READ_BYTES];
    ssize_t count = read(channel->socket, bytes, sizeof bytes);
    if (count > 0)
        g_byte_array_append(channel->received, bytes, (guint)count);
    return count > 0 || (count < 0 && errno == EINTR);
}

void oc_channel_linger(const oc_channel *channel, gulong microseconds)
{
    if (microseconds > 0 && channel->received->len == 0)
        g_usleep(microseconds);
}

oc_channel_event oc_channel_receive(oc_channel *channel, double timeout_s, bool may_stop,
                                    json_t **message, GBytes **raw)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)(timeout_s * G_USEC_PER_SEC);
    *message = NULL;
    while (!take_message(channel, message, raw)) {
        enum { SOCKET, STDERR, PROCESS, STOP, WATCHED };
        struct pollfd watched[WATCHED] = {
            [SOCKET] = {channel->socket, POLLIN},
            [STDERR] = {channel->stderr_pipe, POLLIN},
            [PROCESS] = {channel->process, POLLIN},
            [STOP] = {may_stop ? oc_stop_descriptor() : -1, POLLIN},
        };
        gint64 left_ms = (deadline - g_get_monotonic_time()) / 1000;
        if (poll(watched, WATCHED, (int)CLAMP(left_ms + 1, 0, G_MAXINT)) < 0)
            continue;
        if (watched[STOP].revents)
            return OC_CHANNEL_STOPPED;
        if (watched[STDERR].revents)
            drain_stderr(channel);
        if (watched[SOCKET].revents ? !read_socket(channel) : watched[PROCESS].revents != 0)
            return OC_CHANNEL_CLOSED;
        if (!watched[SOCKET].revents && left_ms < 0)
            return OC_CHANNEL_TIMED_OUT;
    }
    return *message ? OC_CHANNEL_RECEIVED : OC_CHANNEL_GARBLED;
}
