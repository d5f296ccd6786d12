/* Trials under a rule, with fixed replies in place of PyTorch. */
#include "cases/notation/notation.h"
#include "oracles/judges/rule_oracle.h"
#include "oracles/tests/replies.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define PAIR(first, second) RETURNS("['tuple'," F32(first, "1") "," F32(second, "1") "]")
#define RIGHT PAIR("3", "2")
#define STRIDED RETURNS("['tuple'," F32("3", "2") "," F32("2", "1") "]")
#define REFUSES RAISES("RuntimeError", "no")
#define VALID "demo.f(f32[3])"
#define INVALID "demo.f(f32[3,1])"

static const char RULE[] =
    "rule demo.f\n"
    "  x in tensor(f32, [3 | 5])\n"
    "  require 1 // (x.size[0] - 5) < 0\n"
    "  return out(f32, x.size, 'contiguous'), out(f32, [2], auxiliary=True)\n";

typedef struct {
    oc_observer observer;
    const char *eager, *fake;
    GPtrArray *given;
} actor;

static const oc_observation *observe(oc_observer *observer, const oc_request *request)
{
    actor *a = (actor *)observer;
    oc_observation *seen = reply_parse(request->target.lane == OC_LANE_EAGER ? a->eager : a->fake);
    g_ptr_array_add(a->given, seen);
    return seen;
}

static oc_rulebook *read_rule(const oc_catalog *catalog)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("opconform-test-XXXXXX", &path, NULL));
    cr_assert(g_file_set_contents_full(path, RULE, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    oc_rulebook *book = oc_rulebook_read((const char *[]){path, NULL}, NULL);
    g_remove(path);
    oc_rulebook_fit(book, catalog);
    return book;
}

static char *summarise(const oc_verdict *verdict)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const oc_finding *f = verdict->findings->pdata[i];
        g_string_append_printf(
            text, "%s %s%s: %s", oc_kind_names[f->kind], oc_contract_names[f->contract],
            f->status == OC_PREDICTED ? " predicted" : "", f->detail ? f->detail : "");
    }
    for (guint i = 0; i < verdict->skipped->len; i++)
        g_string_append_printf(text, "skip: %s",
                               g_array_index(verdict->skipped, oc_skipped, i).reason);
    if (verdict->rule.fault)
        g_string_append_printf(text, "note: %s", verdict->rule.fault);
    return g_string_free(text, false);
}

/* `expected` is a glob. */
static void expect(const char *text, bool is_absent, const char *eager, const char *fake,
                   const char *expected)
{
    json_auto_t *ops =
        json_pack("[{ss ss s[{ss s[s]}] s[{s[s]} {s[s]}]}]", "name", "demo.f.default", "schema", "",
                  "parameters", "name", "x", "type", "TensorType", "returns", "type", "TensorType",
                  "type", "TensorType");
    g_autoptr(oc_catalog) catalog = oc_catalog_parse(ops, NULL);
    g_autoptr(oc_rulebook) book = read_rule(catalog);
    g_autoptr(GArray) targets = oc_targets_parse(is_absent ? "fake@xpu" : "fake", NULL, NULL);
    g_array_index(targets, oc_target, 0).is_absent = is_absent;
    g_autoptr(oc_case) c = oc_case_parse(text, NULL);
    g_autoptr(GPtrArray) given =
        g_ptr_array_new_with_free_func((GDestroyNotify)oc_observation_free);
    actor a = {{observe}, eager, fake, given};
    oc_plan plan = {.catalog = catalog, .targets = targets, .rules = book};
    g_autoptr(oc_verdict) verdict = oc_trial_judge(&plan, c, &a.observer);
    g_autofree char *got = summarise(verdict);
    cr_expect(g_pattern_match_simple(expected, got), "expected '%s', got '%s'", expected, got);
}

Test(rule_oracle, sets_the_contract_and_takes_a_side)
{
    expect(VALID, false, RIGHT, RIGHT, "");
    expect(VALID, false, RIGHT, PAIR("4", "2"), "size in: The rule sides with eager.");
    expect(VALID, false, RIGHT, STRIDED, "stride in: The rule sides with eager.");
    expect(VALID, false, PAIR("4", "2"), RIGHT, "size in: The rule sides with fake*");
    expect(VALID, false, RIGHT, REFUSES, "rejects in: *");
    expect(INVALID, false, RIGHT, PAIR("4", "2"), "size out: The rule calls the input invalid*");
    expect(INVALID, false, REFUSES, RIGHT, "accepts in: The rule sides with eager (*:2: x in*");
}

Test(rule_oracle, calls_a_wrong_auxiliary_size_a_buffer_size)
{
    expect(VALID, false, RIGHT, PAIR("3", "0"), "buffer_size in: *");
}

Test(rule_oracle, blames_the_rule_where_the_lanes_agree)
{
    expect(VALID, false, STRIDED, STRIDED, "note: the rule predicts other outputs than eager's");
    expect(VALID, false, REFUSES, REFUSES, "note: eager refuses what the rule allows");
    expect(INVALID, false, RIGHT, RIGHT, "note: eager runs what the rule refuses");
    expect("demo.f(f32[5])", false, RIGHT, STRIDED, "stride unknown: note: the rule has an error");
}

Test(rule_oracle, stands_in_for_an_absent_device)
{
    expect(VALID, true, RIGHT, PAIR("4", "2"), "size in predicted: No such device*");
    expect(VALID, true, RIGHT, STRIDED, "");
    expect(VALID, true, RIGHT, PAIR("3", "0"), "");
    expect(VALID, true, RIGHT, REFUSES, "skip: only the device could tell*");
    expect(VALID, true, PAIR("4", "2"), PAIR("4", "2"), "skip: the rule is wrong on the CPU*");
}
