#include "harness/devices/recorder.h"

#include "cases/model/call.h"
#include "cases/notation/notation.h"
#include "oracles/judges/refusal.h"
#include "reports/store/store_devices.h"

#include <string.h>

enum { MOST_SAMPLES = 12, LONGEST_SAMPLE = 400 };

struct oc_recorder {
    GMutex lock;
    oc_store *store;
    int64_t run;
    GArray *unsaved; /* oc_recorded values that own their case and reply */
    gint64 saved_at;
    GHashTable *counts; /* of cases, by interned operator; NULL where every case is recorded */
};

static void clear_record(void *data)
{
    oc_recorded *record = data;
    g_free((char *)record->case_text);
    g_free((char *)record->reply);
}

oc_recorder *oc_recorder_open(const char *path, int64_t run, bool samples, GError **error)
{
    oc_store *store = oc_store_open(path, OC_STORE_EXISTING, error);
    if (!store)
        return NULL;
    oc_recorder *recorder = g_new(oc_recorder, 1);
    *recorder = (oc_recorder){.store = store,
                              .run = run,
                              .unsaved = g_array_new(false, false, sizeof(oc_recorded)),
                              .saved_at = g_get_monotonic_time(),
                              .counts = samples ? g_hash_table_new(NULL, NULL) : NULL};
    g_mutex_init(&recorder->lock);
    g_array_set_clear_func(recorder->unsaved, clear_record);
    return recorder;
}

void oc_recorder_free(oc_recorder *recorder)
{
    if (!recorder)
        return;
    oc_store_close(recorder->store);
    g_array_unref(recorder->unsaved);
    g_clear_pointer(&recorder->counts, g_hash_table_unref);
    g_mutex_clear(&recorder->lock);
    g_free(recorder);
}

static bool save(oc_recorder *recorder, gint64 least_wait_us, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&recorder->lock);
    if (g_get_monotonic_time() - recorder->saved_at < least_wait_us)
        return true;
    bool sound = oc_store_begin(recorder->store, error);
    for (guint i = 0; sound && i < recorder->unsaved->len; i++)
        sound = oc_store_add_recorded(recorder->store, recorder->run,
                                      &g_array_index(recorder->unsaved, oc_recorded, i), error);
    g_array_set_size(recorder->unsaved, 0);
    recorder->saved_at = g_get_monotonic_time();
    return sound && oc_store_commit(recorder->store, error);
}

bool oc_recorder_flush(oc_recorder *recorder, GError **error)
{
    return save(recorder, 0, error);
}

typedef struct {
    oc_observer observer;
    oc_observer *source;
    oc_recorder *recorder;
    const oc_case *listed;
} recording_observer;

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    recording_observer *t = (recording_observer *)observer;
    const oc_observation *seen = t->source->observe(t->source, request);
    /* A death, or a device that failed, leaves no reply. */
    oc_recorded record = {oc_device_type(request->target.device), NULL, request->calls,
                          request->c == t->listed && !request->calls,
                          seen->reply ? json_dumps(seen->reply, JSON_COMPACT) : NULL};
    if (record.reply) {
        record.case_text = oc_case_print(request->c);
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&t->recorder->lock);
        g_array_append_val(t->recorder->unsaved, record);
    }
    return seen;
}

static void record_on(recording_observer *t, const char *device)
{
    oc_request eager = {t->listed, {OC_LANE_EAGER, device}};
    const oc_observation *seen = observe(&t->observer, &eager);
    if (seen->outcome == OC_RAISED && seen->reply &&
        !oc_values_are_to_blame(&t->observer, &eager, seen))
        oc_dtype_is_to_blame(&t->observer, &eager);
    g_autoptr(GPtrArray) calls = oc_case_collect(t->listed, OC_VALUE_CALL);
    for (eager.calls = 1; seen->reply && eager.calls < (int)calls->len; eager.calls++)
        observe(&t->observer, &eager);
}

static bool is_sampled(oc_recorder *recorder, const oc_case *c)
{
    g_autofree char *text = oc_case_print(c);
    char *op = (char *)g_intern_string(oc_case_op(c));
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&recorder->lock);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(recorder->counts, op));
    if (c->count > 1 || strlen(text) > LONGEST_SAMPLE || count == MOST_SAMPLES)
        return false;
    g_hash_table_insert(recorder->counts, op, GINT_TO_POINTER(count + 1));
    return true;
}

bool oc_recorder_record(oc_recorder *recorder, const oc_plan *plan, const oc_case *c,
                        oc_observer *observer, GError **error)
{
    if (recorder->counts && !is_sampled(recorder, c))
        return true;
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < plan->targets->len; i++) {
        oc_target target = g_array_index(plan->targets, oc_target, i);
        if (!target.is_absent && g_hash_table_add(types, (char *)oc_device_type(target.device)))
            record_on(&(recording_observer){{observe}, observer, recorder, c}, target.device);
    }
    return save(recorder, G_USEC_PER_SEC, error);
}
