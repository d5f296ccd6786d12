#include "oracles/judges/skip_reason.h"
#include "oracles/tests/replies.h"

#include <criterion/criterion.h>
#include <string.h>

static void expect_printed(const char *reply, const char *expected)
{
    g_autoptr(oc_observation) observation = reply_parse(reply);
    cr_assert(observation, "%s", reply);
    g_autofree char *text = oc_observation_print(observation);
    cr_expect_str_eq(text, expected, "got '%s', expected '%s'", text, expected);
}

Test(observation, outputs_are_spelled_as_in_cases)
{
    expect_printed(RETURNS(F32("2,3", "3,1")), "f32[2,3]");
    expect_printed(RETURNS(TENSOR("int64", "2,3", "1,2", 4, 80)), "i64[2,3][1,2]{offset=4}");
    expect_printed(RETURNS(TENSOR("qint8", "2", "1", 0, 2)), "qint8[2]");
    expect_printed(RETURNS("['tensor','float32','cpu','sparse_coo',[2]]"), "f32[2]{sparse_coo}");
    expect_printed(RETURNS("['tuple',['None']," F32("", "") "]"), "None, f32[]");
    expect_printed(RETURNS("['list']"), "no outputs");
    expect_printed(RETURNS("['list',['a'],['b'],['c'],['d'],['e'],['f'],['g'],['h'],['i']]"),
                   "a, b, c, d, e, f, g, h and 1 more");
}

Test(observation, an_error_is_its_class_and_first_line)
{
    expect_printed(RAISES("ValueError", "\\n no %s \\nframe #0"), "ValueError: no %s");
    expect_printed(RAISES("AssertionError", ""), "AssertionError");
}

Test(observation, a_long_message_is_cut_to_valid_text)
{
    g_autofree char *padding = g_strnfill(299, 'x');
    g_autofree char *reply = g_strdup_printf(RAISES("E", "%s\\u20ac and more"), padding);
    g_autofree char *expected = g_strdup_printf("E: %s\xef\xbf\xbd", padding);
    expect_printed(reply, expected);
}

Test(observation, malformed_replies_are_refused)
{
    static const char *const replies[] = {
        "null",
        "[]",
        "{}",
        "{'raised':'E'}",
        "{'raised':3,'message':'m'}",
        RETURNS("null"),
        RETURNS("[]"),
        RETURNS("[3]"),
        RETURNS("['list',['int'],7]"),
        RETURNS("['tensor']"),
        RETURNS("['tensor','float32','cpu','strided',2,[1],0,8]"),
        RETURNS("['tensor','float32','cpu','strided',[2]]"),
        RETURNS(F32("2,3", "1")),
        RETURNS(F32("2.5", "1")),
        RETURNS(F32("2", "null")),
        "{'returned':['None'],'before':['list',['int']]}",
        "{'returned':['None'],'inputs':['list',['None']]}",
        "{'returned':['None'],'gradients':['None']}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        g_autoptr(oc_observation) observation = reply_parse(replies[i]);
        cr_expect_null(observation, "%s", replies[i]);
    }
}

static oc_observation *observe_bytes(GHashTable *held, uint8_t input, uint8_t result)
{
    enum { BYTES = 100000 };
    uint8_t *bytes = g_malloc(2 * (size_t)BYTES);
    memset(bytes, input, BYTES);
    memset(bytes + BYTES, result, BYTES);
    g_autoptr(GBytes) raw = g_bytes_new_take(bytes, 2 * (size_t)BYTES);
    json_auto_t *reply =
        json_pack("{s[ssss[i][i]iiii] s[s[ssss[i][i]iiii]]}", "returned", "tensor", "uint8", "cpu",
                  "strided", BYTES, 1, 0, BYTES, 1, BYTES, "before", "list", "tensor", "uint8",
                  "cpu", "strided", BYTES, 1, 0, BYTES, 0, 0);
    oc_observation *observation = oc_observation_parse(reply, raw);
    oc_observation_share_storages(observation, held);
    g_hash_table_add(held, observation);
    return observation;
}

Test(observation, equal_storages_are_held_once_and_outlive_their_first_holder)
{
    g_autoptr(GHashTable) held =
        g_hash_table_new_full(NULL, NULL, (GDestroyNotify)oc_observation_free, NULL);
    oc_observation *first = observe_bytes(held, 1, 2), *second = observe_bytes(held, 1, 3);
    cr_expect(first->before.items->bytes == second->before.items->bytes);
    cr_expect_null(second->raw);
    cr_expect_eq(first->outputs->bytes[99999], 2);
    g_hash_table_remove(held, first);
    cr_expect_eq(second->before.items->bytes[99999], 1);
    cr_expect_eq(second->outputs->bytes[99999], 3);
}

Test(skip_reason, only_errors_that_mean_cannot_run_here_are_skips)
{
    const struct {
        const oc_lane *lane;
        const char *reply, *reason;
    } rows[] = {
        {OC_LANE_EAGER, RAISES("RuntimeError", "sum not implemented for \\u0027Half\\u0027"),
         "no kernel for the dtype"},
        {OC_LANE_EAGER, RAISES("NotImplementedError", ""), "no kernel for the device"},
        {OC_LANE_EAGER, RAISES("MemoryError", ""), "out of memory"},
        {OC_LANE_EAGER, RAISES("RuntimeError", "sizes differ"), NULL},
        {OC_LANE_EAGER, RAISES("RuntimeError", "data-dependent"), NULL},
        {oc_lane_find("fake"), RAISES("RuntimeError", "std::bad_alloc"), "out of memory"},
        {oc_lane_find("fake"), RAISES("UnsupportedOperatorException", ""), "no meta kernel"},
        {oc_lane_find("fake"), RAISES("DynamicOutputShapeException", ""),
         "the output depends on data"},
        {oc_lane_find("fake"),
         RAISES("RuntimeError", "cannot repeat_interleave a meta tensor without output_size"),
         "the output depends on data"},
        {oc_lane_find("fake"), RAISES("RuntimeError", "unsupported dtype"), NULL},
        {oc_lane_find("fake"), RAISES("AssertionError", ""), NULL},
        {oc_lane_find("fake"), RAISES("NotImplementedError", ""), NULL},
        {oc_lane_find("decomp"), RAISES("NotImplementedError", ""), NULL},
        {oc_lane_find("decomp"), RAISES("RuntimeError", "Cannot access data pointer"), NULL},
        {oc_lane_find("inductor"), RAISES("NotImplementedError", ""), NULL},
        {oc_lane_find("inductor"), RAISES("UserError", ""), NULL},
        {oc_lane_find("inductor"),
         RAISES("RuntimeError", "Could not run \\u0027f: CPU\\u0027 backend"), NULL},
        {oc_lane_find("inductor"),
         RAISES("RuntimeError", "Could not run \\u0027f: Meta\\u0027 backend"), "no meta kernel"},
        {oc_lane_find("fake"), "{'raised':'IndexError','message':'','call':null}",
         "the case fails outside its operators"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(oc_observation) raised = reply_parse(rows[i].reply);
        const char *reason = oc_skip_reason(rows[i].lane, raised);
        cr_expect(g_strcmp0(reason, rows[i].reason) == 0, "%s: %s", rows[i].reply,
                  reason ? reason : "not excused");
    }
}
