/* Two replies of the probe, a line each, and then raw bytes. A trial in every lane gets the first
 * from eager and the second from the others, so that each judge reads them. */
#include "cases/tests/fuzz/fuzz.h"
#include "oracles/judges/trial.h"

#include <string.h>

typedef struct {
    oc_observer observer;
    const oc_observation *real, *claimed;
} script;

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    const script *s = (const script *)observer;
    return request->target.lane == OC_LANE_EAGER ? s->real : s->claimed;
}

static json_t *take_line(const uint8_t **data, size_t *size)
{
    const uint8_t *start = *data, *end = memchr(start, '\n', *size);
    size_t length = end ? (size_t)(end - start) + 1 : *size;
    *data += length;
    *size -= length;
    return json_loadb((const char *)start, length, 0, NULL);
}

static void hold_trials(script *s)
{
    static const char *const lanes[] = {"eager,fake", "symbolic", "unbacked", "decomp", "inductor"};
    json_auto_t *ops =
        json_pack("[{ss ss s[s] s[{ss s[s]}] s[{s[s]}]}]", "name", "demo.f.default", "schema", "",
                  "tags", "needs_fixed_stride_order", "parameters", "name", "x", "type",
                  "TensorType", "returns", "type", "TensorType");
    g_autoptr(oc_catalog) catalog = oc_catalog_parse(ops, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++) {
        g_autoptr(GArray) targets = oc_targets_parse(lanes[i], NULL, NULL);
        g_autoptr(oc_case) c = oc_case_parse(
            g_str_equal(lanes[i], "unbacked") ? "demo.f(f32[u0:2])" : "demo.f(f32[s0:2])", NULL);
        g_autoptr(oc_verdict) verdict =
            oc_trial_judge(&(oc_plan){.catalog = catalog, .targets = targets}, c, &s->observer);
        g_assert_cmpint(verdict->is_valid, ==, s->real->outcome == OC_RETURNED);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_auto_t *first = take_line(&data, &size);
    json_auto_t *second = take_line(&data, &size);
    g_autoptr(GBytes) raw = g_bytes_new(data, size);
    g_autoptr(oc_observation) real = oc_observation_parse(first, raw);
    g_autoptr(oc_observation) claimed = oc_observation_parse(second, raw);
    if (real && claimed)
        hold_trials(&(script){{observe}, real, claimed});
    return 0;
}
