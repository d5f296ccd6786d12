#include "reports/formats/flow.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"
#include "reports/tests/fixture.h"

#include <pty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *stream;
static char *buffer;
static size_t length;

static void open_stream(void)
{
    stream = open_memstream(&buffer, &length);
}

static void close_stream(void)
{
    fclose(stream);
    free(buffer);
}

TestSuite(printing, .init = open_stream, .fini = close_stream);

static const char *printed(void)
{
    fflush(stream);
    return buffer;
}

static void expect_printed(const char *part)
{
    cr_expect(strstr(printed(), part), "no '%s' in:\n%s", part, printed());
}

Test(printing, control_characters_and_stray_bytes_are_escaped)
{
    oc_terminal_print_text(stream, "\u00e9\033[2J\r\n\xc2\x9b\xff\xe2\x80\xa8\xe2");
    cr_expect_str_eq(printed(), "\u00e9\\x1b[2J\\x0d\\n\\u009b\\xff\\u2028\\xe2");
}

Test(printing, color_needs_a_terminal_that_wants_it)
{
    int master, slave;
    cr_assert_eq(openpty(&master, &slave, NULL, NULL, NULL), 0);
    FILE *terminal = fdopen(slave, "w");
    g_setenv("TERM", "xterm", true);
    g_setenv("NO_COLOR", "", true);
    cr_expect(oc_terminal_has_color(terminal));
    cr_expect_not(oc_terminal_has_color(stream));
    g_setenv("NO_COLOR", "1", true);
    cr_expect_not(oc_terminal_has_color(terminal));
    g_unsetenv("NO_COLOR");
    g_setenv("TERM", "dumb", true);
    cr_expect_not(oc_terminal_has_color(terminal));
    fclose(terminal);
    close(master);
}

Test(printing, a_listing_cuts_a_message_that_the_full_view_keeps)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    oc_finding *finding = make_finding("aten.a.b", OC_KIND_REJECTS, "v", "aten.a.b()");
    replace_text(&finding->observed, "first\nsecond");
    g_ptr_array_add(findings, finding);
    oc_terminal_print_findings(stream, findings);
    expect_printed("rejects  aten.a.b  fake@cpu");
    expect_printed("observed   first ...\n");
    oc_terminal_print_finding(stream, finding);
    expect_printed("observed   first\n             second\n");
}

Test(printing, json_is_one_valid_line_whatever_the_bytes)
{
    g_autoptr(oc_finding) finding = make_finding("aten.a.b", OC_KIND_SIZE, "v", "\"\xff\n");
    oc_json_print_line(stream, oc_json_finding(finding));
    const char *line = printed();
    cr_expect_eq(strchr(line, '\n'), line + length - 1);
    json_t *object = json_loads(line, 0, NULL);
    cr_expect_str_eq(json_string_value(json_object_get(object, "case")), "\"\uFFFD\n");
    cr_expect(json_is_null(json_object_get(object, "detail")));
    json_decref(object);
}

Test(printing, totals_and_rows_account_for_skips_and_refusals)
{
    oc_op_counts counts[] = {{"aten.a.b", true, 9, 5, 3, 2, "rare"},
                             {"aten.c.d", false, 4, 0, 0, 1, "needs a tensor"}};
    oc_skip skipped[] = {{"aten.a.b", "fake", "cpu", "no meta kernel", NULL, 2},
                         {"aten.c.d", "fake", "cpu", "no meta kernel", NULL, 1}};
    g_autoptr(GPtrArray) op_counts = g_ptr_array_new(), skips = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        g_ptr_array_add(op_counts, &counts[i]);
        g_ptr_array_add(skips, &skipped[i]);
    }
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    g_ptr_array_add(findings, make_finding("aten.a.b", OC_KIND_SIZE, "v", "c"));

    g_autoptr(GPtrArray) left_out = oc_finding_list_new();
    oc_terminal_print_summary(stream, &(oc_run){.id = 1}, findings, left_out, op_counts, skips);
    expect_printed("13 run, 5 valid, 3 compared");
    expect_printed("2 tried, 1 with a valid case");
    expect_printed("3 cases in fake@cpu: no meta kernel");
    expect_printed("1 confirmed");

    g_autoptr(GPtrArray) rows = oc_op_rows(op_counts, skips, findings);
    oc_terminal_print_op_rows(stream, rows);
    expect_printed("1  yes   aten.a.b  [no rule]  [2 skipped in fake@cpu: no meta kernel]\n");
    expect_printed("[eager refuses: needs a tensor]");
    oc_json_print_line(stream, oc_json_op_row(rows->pdata[0]));
    expect_printed("{\"op\": \"aten.a.b\", \"core\": true, \"cases\": 9, \"valid\": 5,");
}

Test(printing, the_flow_marks_only_the_operators_that_write)
{
    const char *const roles[][2] = {{"add_", "write"},
                                    {"__iand__", "write"},
                                    {"add", "call"},
                                    {"__and__", "call"},
                                    {"__lshift__", "call"}};
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        g_autofree char *text =
            g_strdup_printf("aten.%s.Scalar(aten.neg.default(i64[2]), 1)", roles[i][0]);
        json_auto_t *nodes = oc_flow_describe(text);
        cr_expect_str_eq(json_string_value(json_object_get(json_array_get(nodes, 2), "role")),
                         roles[i][1], "%s", text);
    }
}
