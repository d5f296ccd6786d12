#include "harness/devices/playback.h"

#include "cases/base/globs.h"
#include "cases/model/call.h"
#include "cases/notation/case_file.h"
#include "cases/notation/notation.h"
#include "harness/cli.h"
#include "oracles/judges/skip_reason.h"
#include "reports/store/store_devices.h"

struct oc_playback {
    char *path;
    oc_run *run;
    GHashTable *replies; /* by key_of */
    GPtrArray *listed;   /* case texts, sorted */
    GPtrArray *types;    /* interned */
    GString *lanes;
};

static char *key_of(const char *type, int calls, const char *case_text)
{
    return g_strdup_printf("%s|%d|%s", type, calls, case_text);
}

static void take(const oc_recorded *record, void *into)
{
    oc_playback *recording = into;
    g_hash_table_insert(recording->replies,
                        key_of(record->device, record->calls, record->case_text),
                        g_strdup(record->reply));
    GPtrArray *listed = recording->listed;
    if (record->is_listed &&
        (listed->len == 0 || !g_str_equal(listed->pdata[listed->len - 1], record->case_text)))
        g_ptr_array_add(listed, g_strdup(record->case_text));
    const char *type = g_intern_string(record->device);
    if (g_ptr_array_find(recording->types, type, NULL))
        return;
    g_string_append_printf(recording->lanes, "%sfake@%s", recording->types->len ? "," : "", type);
    g_ptr_array_add(recording->types, (char *)type);
}

oc_playback *oc_playback_load(const char *path, GError **error)
{
    oc_playback *recording = g_new(oc_playback, 1);
    *recording = (oc_playback){g_strdup(path),
                               NULL,
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                               g_ptr_array_new_with_free_func(g_free),
                               g_ptr_array_new(),
                               g_string_new(NULL)};
    g_autoptr(oc_store) store = oc_store_open(path, OC_STORE_EXISTING, error);
    int64_t run = 0;
    if (store && oc_store_read_recorded(store, &run, take, recording, error) &&
        (run != 0 || oc_fail(error, OC_ERROR_INPUT,
                             "%s holds no recording; make one with run --record", path)) &&
        (recording->run = oc_store_run(store, run, error)))
        return recording;
    oc_playback_free(recording);
    return NULL;
}

void oc_playback_free(oc_playback *recording)
{
    if (!recording)
        return;
    g_free(recording->path);
    oc_run_free(recording->run);
    g_hash_table_unref(recording->replies);
    g_ptr_array_unref(recording->listed);
    g_ptr_array_unref(recording->types);
    g_string_free(recording->lanes, true);
    g_free(recording);
}

const char *oc_playback_lanes(const oc_playback *recording)
{
    return recording->lanes->str;
}

bool oc_playback_assign(const oc_playback *recording, GArray *targets, GError **error)
{
    for (guint i = 0; i < targets->len; i++) {
        oc_target *target = &g_array_index(targets, oc_target, i);
        if (target->lane->output != OC_YIELDS_METADATA ||
            !g_ptr_array_find(recording->types, oc_device_type(target->device), NULL))
            return oc_fail(error, OC_ERROR_INPUT, "the recording in %s can judge %s, but not %s@%s",
                           recording->path, recording->lanes->str, target->lane->name,
                           target->device);
        target->is_absent = false;
    }
    return true;
}

static char *print_build(const char *version, const char *revision)
{
    return g_strdup_printf("PyTorch %s (%.10s)", version ? version : "?",
                           revision ? revision : "?");
}

const char *oc_playback_introduce(const oc_playback *recording, const char *version,
                                  const char *revision)
{
    const oc_run *run = recording->run;
    g_autofree char *then = print_build(run->torch_version, run->torch_revision);
    g_autofree char *now = print_build(version, revision);
    if (g_str_equal(then, now))
        return "The expected value is from a recording.";
    oc_cli_message("the recording is of %s, and this is %s; a finding may be a change between them",
                   then, now);
    g_autofree char *sentence =
        g_strdup_printf("The expected value is from a recording of another build, %s.", then);
    return g_intern_string(sentence);
}

GPtrArray *oc_playback_cases(const oc_playback *recording, const oc_catalog *catalog,
                             const char *ops, GError **error)
{
    g_autoptr(oc_globs) globs = oc_globs_parse(ops);
    g_autoptr(GPtrArray) cases = oc_case_list_new();
    guint unknown = 0;
    for (guint i = 0; i < recording->listed->len; i++) {
        g_autoptr(oc_case) c = oc_case_parse(recording->listed->pdata[i], error);
        if (!c) {
            g_prefix_error(error, "%s has a damaged case: ", recording->path);
            return NULL;
        }
        if (!oc_globs_match(globs, oc_case_op(c)))
            continue;
        if (oc_case_find_misfit(catalog, c, NULL)) {
            unknown++;
            continue;
        }
        oc_listed_case listed = {g_steal_pointer(&c)};
        g_ptr_array_add(cases, g_memdup2(&listed, sizeof listed));
    }
    if (unknown > 0)
        oc_cli_message("leaving out %u recorded cases that fit no operator of this PyTorch; custom "
                       "ones need --load",
                       unknown);
    if (oc_globs_first_unmatched(globs))
        oc_fail(error, OC_ERROR_INPUT, "--ops '%s' matches no recorded case",
                oc_globs_first_unmatched(globs));
    else if (cases->len == 0)
        oc_fail(error, OC_ERROR_ENVIRONMENT, "no recorded case can run here");
    else
        return g_steal_pointer(&cases);
    return NULL;
}

oc_observation *oc_playback_observe(const oc_playback *recording, const oc_request *request)
{
    g_autofree char *case_text = oc_case_print(request->c);
    g_autofree char *key =
        key_of(oc_device_type(request->target.device), request->calls, case_text);
    const char *text = g_hash_table_lookup(recording->replies, key);
    json_auto_t *reply = text ? json_loads(text, 0, NULL) : NULL;
    oc_observation *observation = reply ? oc_observation_parse(reply, NULL) : NULL;
    return observation ? observation : oc_skipped_observation(OC_NOT_RECORDED, case_text);
}
