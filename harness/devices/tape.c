#include "harness/devices/tape.h"

#include "cases/notation.h"
#include "oracles/blame.h"
#include "oracles/hearing.h"
#include "reports/store_devices.h"

#include <stdlib.h>

struct oc_tape {
    GMutex lock;
    oc_store *store;
    int64_t run;
    GArray *unsaved; /* oc_recorded values that own their case and reply */
    gint64 saved_at;
};

static void clear_record(void *data)
{
    oc_recorded *record = data;
    g_free((char *)record->case_text);
    free((char *)record->reply);
}

oc_tape *oc_tape_open(const char *path, int64_t run, GError **error)
{
    oc_store *store = oc_store_open(path, OC_STORE_EXISTING, error);
    if (!store)
        return NULL;
    oc_tape *tape = g_new(oc_tape, 1);
    *tape = (oc_tape){.store = store,
                      .run = run,
                      .unsaved = g_array_new(false, false, sizeof(oc_recorded)),
                      .saved_at = g_get_monotonic_time()};
    g_mutex_init(&tape->lock);
    g_array_set_clear_func(tape->unsaved, clear_record);
    return tape;
}

void oc_tape_free(oc_tape *tape)
{
    if (!tape)
        return;
    oc_store_close(tape->store);
    g_array_unref(tape->unsaved);
    g_mutex_clear(&tape->lock);
    g_free(tape);
}

static bool save(oc_tape *tape, gint64 least_wait_us, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tape->lock);
    if (g_get_monotonic_time() - tape->saved_at < least_wait_us)
        return true;
    bool sound = oc_store_begin(tape->store, error);
    for (guint i = 0; sound && i < tape->unsaved->len; i++)
        sound = oc_store_add_recorded(tape->store, tape->run,
                                      &g_array_index(tape->unsaved, oc_recorded, i), error);
    g_array_set_size(tape->unsaved, 0);
    tape->saved_at = g_get_monotonic_time();
    return sound && oc_store_commit(tape->store, error);
}

bool oc_tape_flush(oc_tape *tape, GError **error)
{
    return save(tape, 0, error);
}

typedef struct {
    oc_observer observer;
    oc_observer *source;
    oc_tape *tape;
    const oc_case *listed;
} tap;

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    tap *t = (tap *)observer;
    const oc_observation *seen = t->source->observe(t->source, request);
    /* A death, or a device that failed, leaves no reply. */
    oc_recorded record = {oc_device_type(request->target.device), NULL, request->calls,
                          request->c == t->listed && !request->calls,
                          seen->reply ? json_dumps(seen->reply, JSON_COMPACT) : NULL};
    if (record.reply) {
        record.case_text = oc_case_print(request->c);
        g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&t->tape->lock);
        g_array_append_val(t->tape->unsaved, record);
    }
    return seen;
}

static void record_on(tap *t, const char *device)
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

bool oc_tape_record(oc_tape *tape, const oc_plan *plan, const oc_case *c, oc_observer *observer,
                    GError **error)
{
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < plan->targets->len; i++) {
        oc_target target = g_array_index(plan->targets, oc_target, i);
        if (!target.is_absent && g_hash_table_add(types, (char *)oc_device_type(target.device)))
            record_on(&(tap){{observe}, observer, tape, c}, target.device);
    }
    return save(tape, G_USEC_PER_SEC, error);
}
