/* Trials with a script in place of PyTorch. */
#include "cases/notation/notation.h"
#include "oracles/judges/trial.h"
#include "oracles/tests/replies.h"

#include <criterion/criterion.h>
#include <string.h>

#define RIGHT RETURNS(F32("3", "1"))
#define WRONG RETURNS(F32("4", "1"))
#define REFUSES RAISES("RuntimeError", "no")
#define ONE_CALL "demo.f(f32[3])"
#define CHAIN "demo.h(demo.g(demo.f(f32[3])))"

/* Each answer is a reply, "crash", "hang" or "stop". */
typedef struct {
    const char *eager, *fake;
    const char *python;         /* fake with the Python dispatcher, where that differs */
    const char *trigger, *then; /* eager's answer to a case whose text holds `trigger` */
    int sound_calls;            /* a prefix this long is RIGHT in every lane */
} script;

typedef struct {
    oc_observer observer;
    script script;
    GPtrArray *given;
} actor;

static const char *answer(const script *s, const oc_request *request)
{
    g_autofree char *text = oc_case_print(request->c);
    if (request->calls > 0 && request->calls <= s->sound_calls)
        return RIGHT;
    if (request->target.lane == OC_LANE_EAGER)
        return s->trigger && strstr(text, s->trigger) ? s->then : s->eager;
    return request->is_alternate && s->python ? s->python : s->fake;
}

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    static const char *const endings[] = {
        [OC_CRASHED] = "crash", [OC_HUNG] = "hang", [OC_NOT_RUN] = "stop"};
    actor *a = (actor *)observer;
    const char *reply = answer(&a->script, request);
    int ending = oc_name_index(endings, G_N_ELEMENTS(endings), reply);
    oc_observation *observation =
        ending < 0 ? reply_parse(reply) : oc_observation_new((oc_outcome)ending, reply);
    g_ptr_array_add(a->given, observation);
    return observation;
}

static oc_verdict *judge(const char *text, script s)
{
    json_auto_t *ops = json_array();
    for (const char *const *name = (const char *const[]){"f", "g", "h", NULL}; *name; name++)
        json_array_append_new(ops,
                              json_pack("{ss++ ss s[{ss s[s]}] s[{s[s]}]}", "name", "demo.", *name,
                                        ".default", "schema", "", "parameters", "name", "x", "type",
                                        "TensorType", "returns", "type", "TensorType"));
    g_autoptr(oc_catalog) catalog = oc_catalog_parse(ops, NULL);
    g_autoptr(GArray) targets = oc_targets_parse("fake", NULL, NULL);
    g_autoptr(oc_case) c = oc_case_parse(text, NULL);
    g_autoptr(GPtrArray) given =
        g_ptr_array_new_with_free_func((GDestroyNotify)oc_observation_free);
    actor a = {{observe}, s, given};
    return oc_trial_judge(&(oc_plan){.catalog = catalog, .targets = targets}, c, &a.observer);
}

/* `expected` is "OP KIND LANE DISPATCHER;" for each finding, then each skip's reason. */
static void expect_verdict(const char *text, script s, const char *expected)
{
    g_autoptr(oc_verdict) verdict = judge(text, s);
    g_autoptr(GString) got = g_string_new(NULL);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const oc_finding *f = verdict->findings->pdata[i];
        g_string_append_printf(got, "%s %s %s %s;", f->op, oc_kind_names[f->kind], f->lane,
                               f->dispatcher ? f->dispatcher : "-");
    }
    for (guint i = 0; i < verdict->skipped->len; i++)
        g_string_append(got, g_array_index(verdict->skipped, oc_skipped, i).reason);
    cr_expect_str_eq(got->str, expected, "got '%s', expected '%s'", got->str, expected);
}

Test(trial, agreement_is_no_finding)
{
    expect_verdict(ONE_CALL, (script){RIGHT, RIGHT}, "");
    expect_verdict(ONE_CALL, (script){REFUSES, RAISES("ValueError", "other words")}, "");
}

Test(trial, a_finding_names_its_dispatchers)
{
    expect_verdict(ONE_CALL, (script){RIGHT, WRONG}, "demo.f.default size fake both;");
    expect_verdict(ONE_CALL, (script){RIGHT, RIGHT, WRONG}, "demo.f.default size fake python;");
    expect_verdict(ONE_CALL, (script){RIGHT, WRONG, REFUSES},
                   "demo.f.default size fake default;demo.f.default rejects fake python;");
}

Test(trial, accepts_needs_an_error_that_metadata_alone_decides)
{
    expect_verdict(ONE_CALL, (script){REFUSES, RIGHT}, "demo.f.default accepts fake both;");
    expect_verdict(ONE_CALL, (script){REFUSES, RIGHT, .trigger = "fill=1", .then = RIGHT},
                   "eager refuses the values");
    expect_verdict("demo.f(f16[3])", (script){REFUSES, RIGHT, .trigger = "f32", .then = RIGHT},
                   "no kernel for the dtype");
}

Test(trial, a_death_belongs_to_the_lane_that_died)
{
    expect_verdict(ONE_CALL, (script){RIGHT, "hang"}, "demo.f.default hang fake both;");
    expect_verdict(ONE_CALL, (script){"crash", "crash"},
                   "demo.f.default crash eager -;eager did not finish");
}

Test(trial, a_chain_blames_the_last_call_of_its_shortest_failing_prefix)
{
    expect_verdict(CHAIN, (script){RIGHT, WRONG}, "demo.f.default size fake both;");
    expect_verdict(CHAIN, (script){RIGHT, WRONG, .sound_calls = 1},
                   "demo.g.default size fake both;");
    expect_verdict(CHAIN, (script){RIGHT, WRONG, .sound_calls = 2},
                   "demo.h.default size fake both;");
    expect_verdict(CHAIN, (script){"crash", RIGHT, .sound_calls = 1},
                   "demo.g.default crash eager -;eager did not finish");
}

Test(trial, a_skipped_lane_is_not_a_comparison)
{
    g_autoptr(oc_verdict) verdict =
        judge(ONE_CALL, (script){RIGHT, RAISES("UnsupportedOperatorException", "")});
    cr_expect(verdict->is_valid);
    cr_expect_not(verdict->was_compared);
    cr_expect_eq(verdict->skipped->len, 1);
    cr_expect_eq(verdict->findings->len, 0);
}

Test(trial, a_stopped_run_gives_no_verdict)
{
    cr_expect_null(judge(ONE_CALL, (script){RIGHT, WRONG, "stop"}));
    cr_expect_null(judge(ONE_CALL, (script){REFUSES, RIGHT, .trigger = "fill", .then = "stop"}));
}
