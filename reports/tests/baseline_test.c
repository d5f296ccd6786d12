#include "reports/baseline/baseline_file.h"
#include "reports/baseline/csv.h"
#include "reports/tests/fixture.h"

#include <string.h>

#define ID "oc-0123456789"

TestSuite(baseline, .init = enter_scratch_folder, .fini = leave_scratch_folder);

static GPtrArray *read_text(const char *text, GError **error)
{
    cr_assert(g_file_set_contents("b.csv", text, -1, NULL));
    return oc_baseline_read("b.csv", error);
}

static GString *reprint(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) rows = read_text(text, &error);
    cr_assert(rows, "%s: %s", text, error->message);
    return oc_csv_print(rows);
}

Test(baseline, the_forms_of_spreadsheets_read_like_the_clean_file)
{
    g_autoptr(GString) clean = reprint("id,op,mark\n" ID ",a.b,flaky\n,c.*,skip\n");
    const char *const forms[] = {
        "\uFEFFid,op,mark\r\n" ID ",a.b,flaky\r\n,c.*,skip",
        "id,op,mark\r" ID ",a.b,flaky\r,c.*,skip\r",
        "sep=;\nid;op;mark\n" ID ";a.b;flaky\n;c.*;skip\n",
        "id\top\tmark\n" ID "\ta.b\tflaky\n\tc.*\tskip\n",
        "Mark, OP ,Id\nSKIP,c.*\n Flaky\u00a0,a.b,OC-0123456789\n",
        "The \"known\" ones,,\n\n,id,op,mark,\n,,,\n," ID ",a.b,flaky,\n\n,,c.*,skip,,\n",
        "id,op,mark\n" ID ",a.b,flaky\nid,op,mark\n" ID ",a.b,flaky\n,c.*,skip\n",
        ID ",a.b,flaky\n,c.*,skip\nid,op,mark\n",
        "sep=;\n\"Known\n;c.*;skip\nid;op;mark\n" ID ";a.b;flaky\n",
        "oc-baseline,PyTorch 2.14.1\nSource,b.csv,2026\n,Known ones,\n" ID
        ",a.b,flaky\nid,op,mark\n,c.*,skip\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GString) printed = reprint(forms[i]);
        cr_expect_str_eq(printed->str, clean->str, "%s", forms[i]);
    }
}

Test(baseline, a_row_above_the_header_may_have_several_lines)
{
    g_autoptr(GPtrArray) rows =
        read_text(ID ",a.b,\"x\n\n\"\"y\"\"\"\nid,op,reason,at_fault\n", NULL);
    cr_assert(rows && rows->len == 1);
    cr_expect_str_eq(oc_baseline_cell(rows->pdata[0], "reason"), "x\n\n\"y\"");
}

Test(baseline, errors_name_the_line_and_the_cause)
{
    const char *const bad[][2] = {
        {"", "b.csv:1: expected a header row with the columns id and op"},
        {"id,op,OP\n", "b.csv:1: two columns are named 'op'"},
        {"Title\r\nid,op\r\n\r\n1.2E+09,a.b\r\n", "b.csv:4: expected an id"},
        {"id,op,reason\n" ID ",a.b,\"x\ny\"\n" ID ",a.b,z\n", "b.csv:4: " ID " is also on line 2"},
        {"id,op,reason\n" ID ",a.b,x,y\n", "b.csv:2: cell 4 has no column"},
        {"id,op\n" ID ",\"a.b\n\n", "b.csv:2: a quote is never closed"},
        {"id,op\n" ID ",a\"b\n", "b.csv:2: a quote is out of place"},
        {"id,op,status\n" ID ",a.b,expected\n", "marks go in the column 'mark'"},
        {"id,op,case\n" ID ",a.b,a.b(f32[\n", "b.csv:2: the case 'a.b(f32[' is damaged"},
        {"id,op\n,a.*\n", "b.csv:2: a row needs an id"},
        {"id,op,mark\n,,skip\n", "needs an operator or a glob"},
        {"id,op,mark,lane\n,a.*,skip,aot\n", "skip leaves out whole operators"},
        {"id,op,reason\n" ID ",a.b,\xfc\n", "b.csv:2:19: expected UTF-8"},
        {",a.*,skpi\nid,op,mark\n", "b.csv:1: unknown mark 'skpi'"},
        {"oc-012,a.b\nid,op\n", "b.csv:1: expected an id"},
        {"1.2E+09,aten.b\nid,op\n", "b.csv:1: expected an id"},
        {"Title\n" ID ",a.b,\"x\ny\"z\nid,op,reason\n", "b.csv:2: a quote is out of place"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        GError *error = NULL;
        cr_expect_null(read_text(bad[i][0], &error));
        expect_error(&error, OC_ERROR_INPUT, bad[i][1]);
    }
}

Test(baseline, any_text_comes_back_unchanged)
{
    const char *const texts[] = {"=A1",      "'quoted'", "'=A1",    " a ",
                                 "a\r\nb\n", "\"",       "\uFF1D1", "-"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GPtrArray) rows = oc_baseline_new();
        oc_baseline_add(rows, json_pack("{ss ss ss}", "id", ID, "reason", texts[i], "=own", "x"));
        g_autoptr(GString) printed = oc_csv_print(rows);
        cr_expect_null(strstr(printed->str, "\"="));
        g_autoptr(GPtrArray) read = read_text(printed->str, NULL);
        cr_expect_str_eq(oc_baseline_cell(read->pdata[0], "reason"), texts[i]);
        cr_expect_str_eq(oc_baseline_cell(read->pdata[0], "=own"), "x");
    }
}

static oc_snapshot *store_finding(oc_finding *finding, const GPtrArray *baseline)
{
    g_autoptr(oc_store) store = oc_store_open("db", OC_STORE_CREATE, NULL);
    int64_t run = start_run(store);
    add_sample(store, run, finding);
    cr_assert(oc_store_add_baseline(store, run, baseline, NULL));
    cr_assert(oc_store_finish_run(store, run, "finished", NULL));
    return oc_snapshot_load("db", run, false, NULL);
}

Test(baseline, a_pattern_covers_only_its_lane_and_kind)
{
    g_autoptr(GPtrArray) rows = read_text("id,op,mark,lane,kind\n,a.*,flaky,fake,size\n", NULL);
    g_autoptr(oc_snapshot) covered =
        store_finding(make_finding("a.b", OC_KIND_SIZE, "v", "c"), rows);
    g_autoptr(oc_snapshot) other =
        store_finding(make_finding("a.b", OC_KIND_DTYPE, "v", "c"), rows);
    cr_expect_eq(covered->standings->counts[OC_STANDING_FLAKY], 1);
    cr_expect_not(oc_standings_fail(covered->standings, OC_EVERY_IMPACT));
    cr_expect(oc_standings_fail(other->standings, OC_EVERY_IMPACT));
}

Test(baseline, a_report_keeps_only_the_edits_of_a_file_that_was_not_its_baseline)
{
    g_autoptr(GPtrArray) none = oc_baseline_new();
    oc_finding *finding = make_finding("a.b", OC_KIND_SIZE, "v", "a.b(f32[2])");
    replace_text(&finding->detail, "bad \xff");
    g_autofree char *text =
        g_strdup_printf("id,op,reason\n%s,a.b,known\n" ID ",a.stale,\n", finding->id);
    g_autoptr(oc_snapshot) snapshot = store_finding(finding, none);
    cr_assert(g_file_set_contents("old.csv", text, -1, NULL));
    g_autoptr(GString) report = oc_csv_report(snapshot, OC_EVERY_IMPACT, "old.csv", NULL);
    g_autoptr(GPtrArray) rows = read_text(report->str, NULL);
    cr_assert_eq(rows->len, 1);
    cr_expect_str_eq(oc_baseline_cell(rows->pdata[0], "reason"), "known");
    cr_expect_str_eq(oc_baseline_cell(rows->pdata[0], "detail"), "bad \uFFFD");
    cr_expect_str_eq(oc_baseline_cell(rows->pdata[0], "samples"), "v a.b(f32[2])");
}

Test(baseline, notes_in_an_older_file_survive_a_new_column_of_their_name)
{
    g_autoptr(GPtrArray) none = oc_baseline_new();
    oc_finding *finding = make_finding("a.b", OC_KIND_SIZE, "v", "a.b(f32[2])");
    g_autofree char *text = g_strdup_printf("id,op,Impact\n%s,a.b,blocks us\n", finding->id);
    g_autoptr(oc_snapshot) snapshot = store_finding(finding, none);
    cr_assert(g_file_set_contents("old.csv", text, -1, NULL));
    g_autoptr(GString) report = oc_csv_report(snapshot, OC_EVERY_IMPACT, "old.csv", NULL);
    g_autoptr(GPtrArray) rows = read_text(report->str, NULL);
    cr_expect_str_eq(oc_baseline_cell(rows->pdata[0], "our Impact"), "blocks us");
    cr_expect_str_eq(oc_baseline_cell(rows->pdata[0], "impact"), "untriaged");
}

Test(baseline, a_report_joins_the_edits_of_its_baseline_and_of_the_file_that_it_replaces)
{
    oc_finding *finding = make_finding("a.b", OC_KIND_SIZE, "v", "a.b(f32[2])");
    g_autofree char *own = g_strdup_printf(
        "id,op,mark,reason,link\n%s,a.b,,old,url\n,c.*,skip,both\n,d.*,skip\n", finding->id);
    g_autofree char *other = g_strdup_printf("id,op,mark,reason,owner\n%s,a.b,flaky,new,me\n"
                                             ",c.*,skip,both\n" ID ",e.e,,kept\n"
                                             "oc-9999999999,a.stale\n",
                                             finding->id);
    g_autoptr(GPtrArray) baseline = read_text(own, NULL);
    g_autoptr(oc_snapshot) snapshot = store_finding(finding, baseline);
    json_object_set_new(snapshot->run->options, "baseline", json_string("/elsewhere/own.csv"));
    cr_assert(g_file_set_contents("other.csv", other, -1, NULL));
    g_autoptr(GString) report = oc_csv_report(snapshot, OC_EVERY_IMPACT, "other.csv", NULL);
    g_autoptr(GPtrArray) rows = read_text(report->str, NULL);
    const char *const columns[] = {"op", "mark", "reason", "link", "owner"};
    const char *const cells[][5] = {{"c.*", "skip", "both", "", ""},
                                    {"d.*", "skip", "", "", ""},
                                    {"a.b", "flaky", "new", "url", "me"},
                                    {"e.e", "", "kept", "", ""}};
    cr_assert_eq(rows->len, G_N_ELEMENTS(cells));
    for (guint i = 0; i < rows->len; i++)
        for (size_t k = 0; k < G_N_ELEMENTS(columns); k++)
            cr_expect_str_eq(oc_baseline_cell(rows->pdata[i], columns[k]), cells[i][k]);
}

static bool drops(const char *cell, int64_t cases, int64_t valid)
{
    g_autoptr(GPtrArray) rows = oc_baseline_new();
    oc_baseline_add(rows, json_pack("{ss}", "sweep", cell));
    g_autoptr(GPtrArray) op_counts = g_ptr_array_new();
    oc_op_counts counts = {"a.b", .cases = cases, .valid = valid};
    g_ptr_array_add(op_counts, &counts);
    return oc_valid_share_judge(&(oc_run){.state = "finished"}, op_counts, rows).has_dropped;
}

Test(baseline, only_a_drop_that_is_sharp_and_no_chance_counts)
{
    cr_expect(drops("90% valid in aten.*", 1000, 700));
    cr_expect_not(drops("90% valid in aten.*", 1000, 750));
    cr_expect_not(drops("90% valid in aten.*", 10, 7));
    cr_expect_not(drops("90% valid in mine.*", 1000, 100));
}

Test(baseline, the_first_row_that_covers_an_operator_wins_whatever_its_glob)
{
    g_autoptr(GPtrArray) rows = read_text("id,op,mark,reason\n"
                                          ",*,expected,no skip\n"
                                          ",a.add.out,skip,overload\n"
                                          ",*.out,skip,any start\n"
                                          ",\"b.x, A.Mu?\",skip,list\n" ID ",a.add,skip,packet\n"
                                          ",a.mul.out,skip,too late\n",
                                          NULL);
    const char *const reasons[][2] = {{"a.add.out", "overload"}, {"a.mul.out", "any start"},
                                      {"a.mul.Tensor", "list"},  {"a.add.Tensor", "packet"},
                                      {"a.addmm.default", ""},   {"a", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        const oc_baseline_row *row = oc_baseline_find_skip(rows, reasons[i][0]);
        cr_expect_str_eq(row ? oc_baseline_cell(row, "reason") : "", reasons[i][1]);
    }
}
