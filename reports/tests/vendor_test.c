#include "oracles/findings/vendor.h"
#include "reports/baseline/vendor_file.h"
#include "reports/tests/fixture.h"

#define HEADER "op,dtype,supported,rtol,atol,strides,reason\n"

TestSuite(vendor, .init = enter_scratch_folder, .fini = leave_scratch_folder);

static GArray *read_text(const char *text, GError **error)
{
    cr_assert(g_file_set_contents("v.csv", text, -1, NULL));
    json_auto_t *stored = oc_vendor_file_read("v.csv", error);
    return stored ? oc_declarations_from_json(stored) : NULL;
}

Test(vendor, the_forms_of_spreadsheets_say_the_same)
{
    const char *const forms[] = {
        HEADER "aten.add.Tensor,f16 i8,,0.01,,,why\n",
        "\uFEFFReason;RTOL;Op;Dtype;Owner\r\n why ;0,01;ATEN.add.tensor;torch.float16, Int8;me",
        "Our gaps\n\n\top\tdtype\trtol\treason\n\t\t\n\taten.add.Tensor\thalf;i8\t1E-02\twhy\n",
        "aten.add.Tensor,\"f16,i8\",,0.01,,,why\n" HEADER HEADER,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) all = read_text(forms[i], &error);
        cr_assert(all, "%s: %s", forms[i], error->message);
        const oc_declaration *found =
            oc_declarations_find(all, OC_ASPECT_TOLERANCE, "aten.add.Tensor", OC_F16);
        cr_expect(all->len == 2 && found && found->relative == 0.01 && found->absolute == 0 &&
                      g_str_equal(found->reason, "why"),
                  "%s", forms[i]);
        cr_expect_not(oc_declarations_find(all, OC_ASPECT_TOLERANCE, "aten.add.Tensor", OC_F32));
    }
}

Test(vendor, the_most_precise_line_wins_in_any_order)
{
    g_autoptr(GArray) all = read_text(HEADER "aten.mul,c64,yes,,,,a\n*,c64,no,,,,b\n"
                                             "aten.mul,,no,,,,c\n*,,yes,,,,d\n",
                                      NULL);
    const struct {
        const char *op;
        oc_dtype dtype;
        int line;
    } expected[] = {{"aten.mul.Tensor", OC_C64, 2},
                    {"aten.neg.default", OC_C64, 3},
                    {"aten.mul.Scalar", OC_F32, 4},
                    {"aten.multiply.Tensor", OC_F32, 5}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        cr_expect_eq(
            oc_declarations_find(all, OC_ASPECT_SUPPORT, expected[i].op, expected[i].dtype)->line,
            expected[i].line);
}

Test(vendor, a_bad_row_names_its_line_and_its_fault)
{
    const char *const files[][2] = {
        {"op,type,reason\n", "v.csv:1: the header lacks the column 'dtype'"},
        {HEADER "\naten.add,f33,no,,,,r\n", "v.csv:3: unknown dtype 'f33'"},
        {HEADER "aten.add,,maybe,,,,r\n", "v.csv:2: expected yes or no in 'supported'"},
        {HEADER "aten.add,,,-1,,,r\n", "v.csv:2: expected a number such as 1e-3 in 'rtol'"},
        {HEADER "aten.add,,,,inf,,r\n", "in 'atol', found 'inf'"},
        {HEADER "aten.add,,no,,,,\n", "v.csv:2: the row needs a reason"},
        {HEADER "aten.add,,,,,,r\n", "v.csv:2: the row declares nothing"},
        {HEADER ",f32,no,,,,r\n", "v.csv:2: the row needs an operator"},
        {HEADER "aten.add,,no,,,,r,s\n", "v.csv:2: cell 8 has no column"},
        {HEADER "aten.add,,no,,,,r\naten.add,*,yes,,,,r\n", "v.csv:3: line 2 says otherwise"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        GError *error = NULL;
        cr_assert_null(read_text(files[i][0], &error), "%s", files[i][0]);
        expect_error(&error, OC_ERROR_INPUT, files[i][1]);
    }
}
