#include "harness/replay/needs.h"

#include "harness/replay/replay.h"

/* Takes over `fewer`, which replaces the settings if the finding shows under it. */
static void try_without(const oc_finding *finding, json_t **settings, json_t *fewer)
{
    json_auto_t *candidate = fewer;
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    g_ptr_array_add(findings, (oc_finding *)finding);
    g_autoptr(GError) failure = NULL;
    g_autoptr(oc_replayer) replayer = oc_replayer_start(NULL, candidate, findings, &failure);
    g_auto(oc_replay) replay = {OC_REPLAY_CANNOT_RUN};
    if (replayer && oc_replayer_run(replayer, finding, &replay, &failure) &&
        replay.outcome == OC_REPLAY_SHOWS) {
        candidate = *settings;
        *settings = fewer;
    }
}

json_t *oc_settings_needed_by(const oc_finding *finding, const oc_run *run)
{
    json_t *needed = json_deep_copy(run->settings), *fewer, *value;
    static const char *const tables[] = {"environment", "config"};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const char *key;
        json_object_foreach (json_object_get(run->settings, tables[i]), key, value) {
            fewer = json_deep_copy(needed);
            json_object_del(json_object_get(fewer, tables[i]), key);
            try_without(finding, &needed, fewer);
        }
    }
    for (size_t i = json_array_size(json_object_get(needed, "load")); i-- > 0;) {
        fewer = json_deep_copy(needed);
        json_array_remove(json_object_get(fewer, "load"), i);
        try_without(finding, &needed, fewer);
    }
    if (json_integer_value(json_object_get(needed, "threads")) > 1) {
        fewer = json_deep_copy(needed);
        json_object_set_new(fewer, "threads", json_integer(1));
        try_without(finding, &needed, fewer);
    }
    return needed;
}
