#include "reports/repro/demo.h"

#include "reports/tests/fixture.h"

#include <string.h>

/* `call` is JSON with ' for ". */
static char *script_of(const char *case_text, const char *call, const char *path)
{
    g_autofree char *text = g_strdup_printf("{'calls': [%s], 'returns': {'result': 0}}", call);
    json_auto_t *calls = json_loads(g_strdelimit(text, "'", '"'), 0, NULL);
    oc_demo demo = {OC_WAY_COMPILED,
                    case_text,
                    "cpu",
                    calls,
                    .pick = "",
                    .path = path,
                    .showing = OC_SHOW_VALUES,
                    .first_element = OC_WHOLE};
    g_autofree char *stored = oc_demo_print(&demo);
    json_auto_t *held = oc_demo_parse(stored, &demo);
    return held ? oc_demo_script(&demo, OC_BOTH_WAYS, NULL) : NULL;
}

Test(demo, spells_methods_subscripts_and_numbers_as_users_do)
{
    g_autofree char *script = script_of("aten.clamp(f32[2]{data=[1,inf]})",
                                        "{'name': 'torch.Tensor.clamp', 'args': [{'input': 0}], "
                                        "'kwargs': {'min': {'real': '-inf'}}}",
                                        "");
    cr_expect(strstr(script, "return x0.clamp(min=-torch.inf)\n"), "%s", script);
    cr_expect(strstr(script, "x0 = torch.tensor([1.0, torch.inf])\n"), "%s", script);
    g_autofree char *sliced =
        script_of("aten.slice(i64[2,2])",
                  "{'name': 'torch.Tensor.__getitem__', 'args': [{'input': 0}, {'tuple': "
                  "[{'slice': [null,null,null]}, {'slice': [1,null,2]}]}]}",
                  "");
    cr_expect(strstr(sliced, "return x0[:, 1::2]\n"), "%s", sliced);
}

Test(demo, many_inputs_still_fit_the_lines)
{
    g_autoptr(GString) inputs = g_string_new(NULL), references = g_string_new(NULL);
    for (int i = 0; i < 30; i++) {
        g_string_append_printf(inputs, "%sf32[1]", i ? "," : "");
        g_string_append_printf(references, "%s{'input': %d}", i ? "," : "", i);
    }
    g_autofree char *text = g_strdup_printf("aten.cat([%s])", inputs->str),
                    *call =
                        g_strdup_printf("{'name': 'torch.cat', 'args': [[%s]]}", references->str),
                    *script = script_of(text, call, "");
    g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
    cr_expect_eq(g_strv_length(lines) - 1, OC_MOST_SCRIPT_LINES);
    cr_expect(strstr(script, "x29 = "));
}

Test(demo, a_stored_one_cannot_hold_other_code)
{
    static const char *const calls[] = {
        "{'name': 'torch.os.system', 'args': ['id']}",
        "{'name': 'torch.load', 'args': ['file']}",
        "{'name': 'torch.ops.load_library.x', 'args': []}",
        "{'name': 'torch.neg', 'args': [{'constant': 'os.system(1)'}]}",
        "{'name': 'torch.neg', 'args': [{'symbol': 'exit()'}]}",
        "{'name': 'torch.neg', 'args': [], 'kwargs': {'a=exit(), b': 1}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        cr_expect_null(script_of("aten.neg(f32[1])", calls[i], ""), "%s", calls[i]);
    const char *sound = "{'name': 'torch.neg', 'args': [{'input': 0}]}";
    cr_expect_null(script_of("aten.neg(f32[1])", sound, "; exit()"));
    g_autofree char *script = script_of("aten.neg(f32[1])", sound, "[0]");
    cr_expect_not_null(script);
}

Test(demo, the_values_of_a_large_input_do_not_overflow)
{
    g_autofree char *script =
        script_of("aten.neg(f32[3000000])", "{'name': 'torch.neg', 'args': [{'input': 0}]}", "");
    cr_expect(strstr(script, "((torch.arange(7, 3000007) % 251) ** 3 % 251 / 32"), "%s", script);
}
