/* The Python process that has imported torch and forks workers. Threads may share one. It dies with
 * the thread that started it, and its workers with it. */
#pragma once

#include "cases/model/catalog.h"
#include "harness/child.h"
#include "harness/workers/channel.h"
#include "harness/workers/settings.h"

typedef struct oc_template oc_template;

/* The Python package has forked the first template itself, and passes its descriptors. */
extern const GOptionEntry oc_host_option[];

/* Imports what the lanes of `targets` need. `settings` must outlive the template. */
oc_template *oc_template_start(const oc_settings *settings, const GArray *targets, GError **error);
void oc_template_free(oc_template *template);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_template, oc_template_free)

/* The template whose forks use this type of device. It hides every GPU from its own, so for those
 * it starts a second one, which it owns. */
oc_template *oc_template_for(oc_template *template, const char *type, GError **error);
/* False for the CPU. */
bool oc_template_is_built_for(const oc_template *template, const char *gpu_type);

const oc_settings *oc_template_settings(const oc_template *template);
/* "torch_version", "torch_revision" or "cpu_capability". */
const char *oc_template_fact(const oc_template *template, const char *key);

/* The operators of this build among the array `names`, which it releases; all of them for NULL. */
oc_catalog *oc_template_catalog(oc_template *template, json_t *names, GError **error);

oc_channel *oc_template_fork(oc_template *template, int *pid, GError **error);
/* Kills the worker if it lives, and returns its wait status, or -1 if the template is gone. One
 * that `is_dying` has closed its channel. It gets time to die, so a SIGKILL came from outside. */
int oc_template_end_worker(oc_template *template, int pid, bool is_dying);
/* What a fork of its own answers to `question`, which this releases. NULL where that dies, hangs or
 * is stopped, and with the error set where there can be no fork. */
json_t *oc_template_ask(oc_template *template, json_t *question, double timeout_s,
                        bool may_be_stopped, GError **error);
