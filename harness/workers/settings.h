/* Everything besides the case that a verdict may depend on. A run stores it; a replay restores it.
 */
#pragma once

#include "cases/base/error.h"

#include <jansson.h>

typedef struct oc_device_pool oc_device_pool;
typedef struct oc_playback oc_playback;
typedef struct oc_recorder oc_recorder;

typedef struct {
    char *python;
    json_t *stored; /* threads, timeout_s, memory_mib, load, rules, config, environment,
                       cpu_capability, guarded_memory, and optionally record and against */
    /* What the workers of a subject share. It owns them, and the last two are optional. */
    oc_device_pool *device_pool;
    oc_playback *recording;
    oc_recorder *recorder;
} oc_settings;

/* --python, --load, --rules, --config, --threads, --timeout, --memory, --guard and --against. */
extern const GOptionEntry oc_settings_options[], oc_record_option[];
/* --python is the first entry. */
#define OC_SETTINGS_OPTIONS_BUT_PYTHON (oc_settings_options + 1)

/* `option` unless it is NULL, else $OPCONFORM_PYTHON, else python3. */
const char *oc_python_choose(const char *option);
bool oc_python_was_given(void);
/* The path of the interpreter that $OPCONFORM_PYTHON names, or NULL if it is not set. */
char *oc_python_of_variable(void);
/* The path of an interpreter. */
char *oc_python_find(const char *python, GError **error);

/* Options that were given win over `replayed`, which is NULL or the settings of an earlier run. */
oc_settings *oc_settings_from_options(const json_t *replayed, GError **error);
/* The part of `stored` that can name code or files, or sets variables, and that neither the options
 * nor the environment of this command replace. */
json_t *oc_settings_not_repeated(const json_t *stored);
void oc_settings_free(oc_settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_settings, oc_settings_free)

double oc_settings_timeout(const oc_settings *settings);
/* The whole environment of the Python processes. */
char **oc_settings_environment(const oc_settings *settings);
