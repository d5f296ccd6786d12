/* Holds the evaluator against sympy, in the PyTorch environments that ci/test names. */
#include "cases/model/expression.h"

#include <criterion/criterion.h>

enum { SAMPLES = 500 };

static char *draw_samples(const char *python)
{
    const char *command[] = {python, "-B", OC_SOURCE_DIR "/cases/tests/sympy_samples.py", NULL,
                             NULL};
    g_autofree char *count = g_strdup_printf("%d", SAMPLES), *errors = NULL;
    command[3] = count;
    g_setenv("PYTHONHASHSEED", "0", true);
    char *samples = NULL;
    int status = -1;
    g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &samples, &errors,
                 &status, NULL);
    cr_assert_eq(status, 0, "%s: %s", python, errors ? errors : "cannot be run");
    return samples;
}

static void expect_agreement(const char *line)
{
    json_auto_t *sample = json_loads(line, 0, NULL);
    cr_assert(sample, "%s", line);
    g_autoptr(GArray) bindings = g_array_new(false, false, sizeof(oc_binding));
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(sample, "at"), name, value)
        g_array_append_vals(bindings, &(oc_binding){name, json_integer_value(value)}, 1);
    int64_t result;
    oc_expression_status status =
        oc_expression_evaluate(json_object_get(sample, "tree"), bindings, &result);
    cr_expect(status == OC_EVALUATED &&
                  result == json_integer_value(json_object_get(sample, "value")),
              "status %d and value %ld for %s", status, (long)result, line);
}

static void hold_against(const char *variable)
{
    const char *python = g_getenv(variable);
    cr_assert(python, "%s is not set; run the tests with ci/test", variable);
    g_autofree char *samples = draw_samples(python);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(samples), "\n", -1);
    cr_assert_eq(g_strv_length(lines), SAMPLES);
    for (char **line = lines; *line; line++)
        expect_agreement(*line);
}

Test(sympy, random_expressions_agree_with_the_pinned_release)
{
    hold_against("OPCONFORM_TORCH_2_14_1");
}

Test(sympy, random_expressions_agree_with_an_old_release)
{
    hold_against("OPCONFORM_TORCH_2_5_1");
}
