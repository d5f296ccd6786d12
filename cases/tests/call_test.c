#include "cases/model/call.h"
#include "cases/notation/notation.h"

#include <criterion/criterion.h>

static const char DESCRIBED[] =
    "[{'name':'demo.pool.default','schema':'SCHEMA','parameters':["
    "  {'name':'x','type':['TensorType']},"
    "  {'name':'window','type':['ListType','IntType'],'length':2},"
    "  {'name':'mode','type':['StringType'],'default':'None'},"
    "  {'name':'scale','type':['OptionalType','FloatType'],'default':'None'},"
    "  {'name':'dtype','type':['ScalarTypeType'],'default':'torch.int64','keyword_only':true}]},"
    " {'name':'demo.add.Tensor','schema':''}, {'name':'demo.add.Scalar','schema':''}]";

static oc_catalog *catalog;

static void read_catalog(void)
{
    g_autofree char *text = g_strdelimit(g_strdup(DESCRIBED), "'", '"');
    json_auto_t *described = json_loads(text, 0, NULL);
    catalog = oc_catalog_parse(described, NULL);
    cr_assert(catalog);
}

static void free_catalog(void)
{
    oc_catalog_free(catalog);
}

TestSuite(call, .init = read_catalog, .fini = free_catalog);

/* `expected` is the arguments as they are built again, or the start of the error. */
static void expect_binding(const char *arguments, const char *expected)
{
    g_autofree char *text = g_strdup_printf("demo.pool(%s)", arguments);
    g_autoptr(oc_case) c = oc_case_parse(text, NULL);
    const oc_op *op = oc_catalog_find(catalog, oc_case_op(c));
    g_autofree oc_value **bound = g_new(oc_value *, op->parameter_count);
    g_autoptr(GError) error = NULL;
    bool is_bound = oc_call_bind(op, c->statements[0].value, bound, &error);
    if (is_bound)
        c->statements[0].value = oc_call_build(c->arena, op, bound);
    g_autofree char *got = is_bound ? oc_case_print(c) : g_strdup(error->message);
    g_autofree char *wanted =
        g_strdup_printf(is_bound ? "demo.pool.default(%s)" : "%s in a call of SCHEMA", expected);
    cr_expect_str_eq(got, wanted, "got '%s', expected '%s'", got, wanted);
}

Test(call, arguments_go_by_position_up_to_the_first_default)
{
    expect_binding("window=[1,2], x=f32[3]", "f32[3], [1,2]");
    expect_binding("f32[3], 2, scale=None", "f32[3], 2, scale=None");
    expect_binding("1, 2, 'a', scale=3, dtype=torch.int8", "1, 2, 'a', 3, dtype=torch.int8");
    expect_binding("f32[3], demo.add.Tensor()", "f32[3], demo.add.Tensor()");
}

Test(call, a_mistake_names_the_argument_and_the_schema)
{
    expect_binding("f32[3]", "missing argument 'window'");
    expect_binding("f32[3], 2, x=f32[3]", "repeated argument 'x'");
    expect_binding("f32[3], 2, size=1", "unknown argument 'size'");
    expect_binding("f32[3], 2, 'a', 1.0, torch.int8", "too many positional arguments");
    expect_binding("f32[3], [1,2.5]", "wrong type for argument 'window'");
    expect_binding("f32[3], 2, None", "wrong type for argument 'mode'");
}

Test(call, an_unknown_operator_gets_near_matches)
{
    static const char *const rows[][2] = {
        {"demo.poll.default", "; did you mean demo.pool.default?"},
        {"demo.add.tensor", "; did you mean demo.add.Tensor?"},
        {"demo.add.X", "; did you mean demo.add.Scalar or demo.add.Tensor?"},
        {"dmeo.pool.default", "; did you mean demo.pool.default?"},
        {"demo.nothing_like_any_of_these", ""},
        {"*.nothing_like_any_of_these", ""},
        {"pool", "; names start with a namespace, as in aten.pool"},
        {"mine.*", "; the namespace mine is empty, so is a --load missing?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *suggestion = oc_catalog_suggest(catalog, rows[i][0]);
        cr_expect_str_eq(suggestion, rows[i][1], "%s%s", rows[i][0], suggestion);
    }
}

static oc_catalog *parse_one(const char *name, json_int_t length)
{
    json_auto_t *described =
        json_pack("[{ss ss s[{ss s[ss] sI}]}]", "name", name, "schema", "", "parameters", "name",
                  "size", "type", "ListType", "IntType", "length", length);
    return oc_catalog_parse(described, NULL);
}

Test(catalog, an_operator_needs_a_namespace)
{
    g_autoptr(oc_catalog) parsed = parse_one("add", 0);
    cr_expect_null(parsed);
}

Test(catalog, only_the_copy_of_a_view_is_derived)
{
    const char *untagged[] = {NULL}, *tagged[] = {"view_copy", NULL};
    cr_expect(oc_op_is_derived(&(oc_op){"aten.t_copy.default", .tags = tagged}));
    cr_expect_not(oc_op_is_derived(&(oc_op){"aten._to_copy.default", .tags = untagged}));
    cr_expect_not(oc_op_is_derived(&(oc_op){"aten.index_copy.default", .tags = untagged}));
}

Test(catalog, an_impossible_length_is_no_length)
{
    static const json_int_t lengths[][2] = {{3, 3}, {-1, 0}, {G_MAXINT, 0}, {G_MAXINT64, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        g_autoptr(oc_catalog) parsed = parse_one("a.f.default", lengths[i][0]);
        cr_expect_eq(oc_catalog_find(parsed, "a.f.default")->parameters[0].length, lengths[i][1]);
    }
}
