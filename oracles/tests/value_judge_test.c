/* Trials of lanes that compute, with fixed replies in place of PyTorch. */
#include "cases/notation/notation.h"
#include "oracles/findings/vendor.h"
#include "oracles/judges/trial.h"

#include <criterion/criterion.h>
#include <string.h>

/* Every tensor has two elements, and is one of these. */
static const struct {
    float narrow[4][2];
    double wide[2];
} STORAGES = {{{1, 1}, {2, 2}, {3, 3}, {2, 3}}, {2, 2}};

#define STORED(dtype, bytes, start, stride, storage)                                               \
    "['tensor','" dtype "','cpu','strided',[2],[" #stride "],0," #bytes "," #storage "," #start "]"
#define ONES(storage) STORED("float32", 8, 0, 1, storage)
#define TWOS(storage) STORED("float32", 8, 8, 1, storage)
#define THREES(storage) STORED("float32", 8, 16, 1, storage)
#define TWO_AND_THREE(stride) STORED("float32", 8, 24, stride, 0)
#define WIDE_TWOS STORED("float64", 16, 32, 1, 1)
/* On an input of ones, which has storage 0. */
#define BEFORE "'before':['list'," ONES(0) "]"
#define RUN(input, output)                                                                         \
    "{'substituted':1," BEFORE ",'inputs':['list'," input "],'returned':" output "}"

typedef struct {
    const char *lanes, *text;
    const char *eager, *lane;
    const char *trigger, *then; /* every lane's answer to a case whose text holds `trigger` */
    oc_plan plan;
} script;

typedef struct {
    oc_observer observer;
    const script *script;
    GPtrArray *given;
} actor;

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    actor *a = (actor *)observer;
    const script *s = a->script;
    g_autofree char *text = oc_case_print(request->c);
    const char *answer = request->target.lane == OC_LANE_EAGER ? s->eager : s->lane;
    g_autofree char *reply = g_strdup(s->trigger && strstr(text, s->trigger) ? s->then : answer);
    json_auto_t *json = json_loads(g_strdelimit(reply, "'", '"'), 0, NULL);
    g_autoptr(GBytes) raw = g_bytes_new_static(&STORAGES, sizeof STORAGES);
    oc_observation *observation = oc_observation_parse(json, raw);
    cr_assert(observation, "%s", reply);
    g_ptr_array_add(a->given, observation);
    return observation;
}

/* `expected` is "OBSERVED;" for each finding, then each skip's reason. */
static void expect_verdict(script s, const char *expected)
{
    json_auto_t *ops = json_array();
    g_autoptr(oc_catalog) catalog = oc_catalog_parse(ops, NULL);
    g_autoptr(GArray) targets = oc_targets_parse(s.lanes, NULL, NULL);
    g_autoptr(oc_case) c = oc_case_parse(s.text, NULL);
    g_autoptr(GPtrArray) given =
        g_ptr_array_new_with_free_func((GDestroyNotify)oc_observation_free);
    actor a = {{observe}, &s, given};
    s.plan.catalog = catalog;
    s.plan.targets = targets;
    g_autoptr(oc_verdict) verdict = oc_trial_judge(&s.plan, c, &a.observer);
    g_autoptr(GString) got = g_string_new(NULL);
    for (guint i = 0; i < verdict->findings->len; i++)
        g_string_append_printf(got, "%s;", ((oc_finding *)verdict->findings->pdata[i])->observed);
    for (guint i = 0; i < verdict->skipped->len; i++)
        g_string_append(got, g_array_index(verdict->skipped, oc_skipped, i).reason);
    cr_expect_str_eq(got->str, expected, "got '%s', expected '%s'", got->str, expected);
}

Test(value_judge, a_lane_may_be_more_accurate_than_eager_but_a_reference_shows_eager_up)
{
    script s = {"decomp",
                "demo.f(f32[2])",
                RUN(ONES(0), THREES(1)),
                RUN(ONES(0), TWOS(1)),
                .trigger = "f64",
                .then = RUN(ONES(0), WIDE_TWOS)};
    expect_verdict(s, "");
    s.lanes = "reference";
    expect_verdict(s, "in eager: 3 at [0];");
}

Test(value_judge, an_output_that_shows_part_of_an_input_does_not_speak_for_it)
{
    expect_verdict((script){"decomp", "demo.f(f64[2])", RUN(TWOS(0), STORED("float32", 8, 8, 0, 0)),
                            RUN(TWO_AND_THREE(1), TWO_AND_THREE(0))},
                   "3 at [1] of input 0;");
}

Test(value_judge, a_copy_that_export_returns_does_not_speak_for_the_written_input)
{
    script s = {"export", "demo.f(f64[2])", RUN(TWOS(0), TWOS(0)), RUN(TWOS(0), TWOS(1))};
    expect_verdict(s, "");
    s.lane = RUN(THREES(0), TWOS(1));
    expect_verdict(s, "3 at [0] of input 0;");
}

Test(value_judge, a_declared_tolerance_takes_nothing_from_that_of_the_run)
{
    g_autoptr(GArray) declarations = g_array_new(false, false, sizeof(oc_declaration));
    oc_declaration strict = {1, OC_ASPECT_TOLERANCE, "*", "why", OC_ANY_DTYPE, .absolute = 0.1};
    g_array_append_val(declarations, strict);
    script s = {"compile:x", "demo.f(f64[2])", RUN(ONES(0), TWOS(1)), RUN(ONES(0), THREES(1)),
                .plan = {.declarations = declarations}};
    expect_verdict(s, "3 at [0];");
    s.plan.atol = 1;
    expect_verdict(s, "");
}

Test(path, a_twin_that_cannot_run_here_is_a_skip)
{
    script s = {"decomp",
                "demo.f(f64[1,2][7,1])",
                RUN(ONES(0), TWOS(1)),
                RUN(ONES(0), TWOS(1)),
                .trigger = "[1,2])",
                .then = "{'raised':'RuntimeError','message':'no','call':0}"};
    expect_verdict(s, "RuntimeError: no;");
    s.then = "{'raised':'TooSlow','message':'','call':0}";
    expect_verdict(s, "a large case timed out");
}
