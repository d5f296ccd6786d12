/* One forked process, pinned to a GPU or to none. It starts at the first request, and again after
 * it has died, hung or met an error that its device does not recover from. */
#pragma once

#include "harness/workers/template.h"
#include "oracles/protocol/request.h"

/* Hears which lines of PyTorch a request has reached. probe/reach.py has the formats. */
typedef struct oc_listener oc_listener;
struct oc_listener {
    json_t *watched;
    void (*hear)(oc_listener *listener, const oc_request *request, json_t *reached);
};

typedef struct {
    oc_template *template;
    const oc_device *gpu;  /* or NULL */
    bool distrusts_cache;  /* it compiles every kernel itself */
    oc_listener *listener; /* optional */
    oc_channel *channel;   /* NULL while there is no process */
    oc_template *parent;   /* of the process: `template`, or the one that it has for GPUs */
    int pid;
    int work_done;       /* for the owner to count; zero in a new process */
    int measured_at;     /* the work done when its memory was last read */
    int64_t first_bytes; /* of its own when it started */
} oc_process;

/* False on a request to stop, on a retired device, or with the error set. */
bool oc_process_send(oc_process *process, const char *batch, GError **error);
/* What stands for the reply to a request that could not be sent. */
oc_observation *oc_process_unsent(const oc_process *process);
/* The next reply, which answers `request`. Sets the error, unless it is set, where the harness or
 * its surroundings failed. */
oc_observation *oc_process_receive(oc_process *process, const oc_request *request, double timeout_s,
                                   GError **error);
/* Whether the reply says only that the process was killed from outside, and by which signal. */
bool oc_process_was_killed(const oc_observation *reply);
/* Whether it has run or grown enough to be replaced. */
bool oc_process_needs_restart(oc_process *process);
void oc_process_end(oc_process *process);
