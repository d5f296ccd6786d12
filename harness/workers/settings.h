/* Everything besides the case that a verdict may depend on. A run stores it; a replay restores it.
 */
#pragma once

#include "harness/devices/device_pool.h"
#include "harness/devices/playback.h"
#include "harness/devices/recorder.h"

typedef struct {
    char *python;
    json_t *stored;     /* threads, timeout_s, memory_mib, load, rules, config, environment,
                           cpu_capability, guarded_memory, and optionally record, against, vendor, rtol
                           and atol */
    bool notes_startup; /* the template notes the lines of PyTorch that its start runs */
    /* What the workers of a subject share. The settings own them, and the last two are optional. */
    oc_device_pool *device_pool;
    oc_playback *recording;
    oc_recorder *recorder;
} oc_settings;

/* The third has --rules, --config, --threads, --timeout, --memory, --rtol, --atol, --guard and
 * --against. */
extern const GOptionEntry oc_python_option[], oc_load_option[], oc_settings_options[],
    oc_record_option[];

/* `option` unless it is NULL, else --python, else $OPCONFORM_PYTHON, else python3. */
const char *oc_python_choose(const char *option);
bool oc_python_was_given(void);
/* The path of the interpreter that $OPCONFORM_PYTHON names, or NULL if it is not set. */
char *oc_python_of_variable(void);
/* The path of an interpreter. */
char *oc_python_find(const char *python, GError **error);

/* Options that were given win over `replayed`, which is NULL or the settings of an earlier run.
 * `python` goes to oc_python_choose. */
oc_settings *oc_settings_from_options(const json_t *replayed, const char *python, GError **error);
/* The part of `stored` that can name code or files, or sets variables, and that neither the options
 * nor the environment of this command replace. */
json_t *oc_settings_not_repeated(const json_t *stored);
void oc_settings_free(oc_settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_settings, oc_settings_free)

/* The whole environment of a template. */
char **oc_settings_environment(const oc_settings *settings, bool shows_gpus);
