#include "cases/tests/fixture.h"

#include "cases/notation/notation.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <string.h>

oc_rulebook *fixture_read_rules(const char *text, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("opconform-test-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "t.rules", NULL);
    cr_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    const char *paths[] = {OC_SOURCE_DIR "/cases/families/prelude.rules", path, NULL};
    oc_rulebook *book = oc_rulebook_read(paths, error);
    g_remove(path);
    g_rmdir(folder);
    return book;
}

static json_t *describe_parameter(const char *text)
{
    static const char *const kinds[][2] = {{":Tensor", "TensorType"},    {":int", "IntType"},
                                           {":float", "FloatType"},      {":bool", "BoolType"},
                                           {":Scalar", "NumberType"},    {":str", "StringType"},
                                           {":dtype", "ScalarTypeType"}, {":SymInt", "SymIntType"}};
    json_t *type = json_array();
    if (strchr(text, '?'))
        json_array_append_new(type, json_string("OptionalType"));
    if (strstr(text, "[]"))
        json_array_append_new(type, json_string("ListType"));
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strstr(text, kinds[i][0]))
            json_array_append_new(type, json_string(kinds[i][1]));
    const char *name = text + (*text == '*'), *usual = strchr(text, '=');
    return json_pack("{ss% so sb sb ss* ss*}", "name", name, strcspn(name, ":"), "type", type,
                     "keyword_only", *text == '*', "written", strchr(text, '!') != NULL, "aliases",
                     strchr(text, '&') ? "a" : NULL, "default", usual ? usual + 1 : NULL);
}

static json_t *describe_op(const char *schema)
{
    g_auto(GStrv) words = g_strsplit(schema, " ", -1);
    json_t *parameters = json_array(), *returns = json_array();
    int return_count = 1;
    for (char **word = words + 1; *word; word++) {
        if (g_ascii_isdigit(**word))
            return_count = **word - '0';
        else
            json_array_append_new(parameters, describe_parameter(*word));
    }
    while (return_count-- > 0)
        json_array_append_new(returns, describe_parameter(":Tensor"));
    return json_pack("{ss+ ss so so}", "name", "demo.", words[0], "schema", schema, "parameters",
                     parameters, "returns", returns);
}

fixture fixture_make(const char *schemas, const char *rules)
{
    json_auto_t *described = json_array();
    g_auto(GStrv) lines = g_strsplit(schemas, "\n", -1);
    for (char **line = lines; *line; line++)
        json_array_append_new(described, describe_op(*line));
    g_autoptr(GError) error = NULL;
    fixture f = {oc_catalog_parse(described, NULL), fixture_read_rules(rules, &error)};
    cr_assert(f.catalog && f.book, "%s", error ? error->message : schemas);
    oc_rulebook_fit(f.book, f.catalog);
    return f;
}

void fixture_clear(fixture *f)
{
    oc_rulebook_free(f->book);
    oc_catalog_free(f->catalog);
}

oc_case *fixture_case(const char *text)
{
    g_autoptr(GError) error = NULL;
    oc_case *c = oc_case_parse(text, &error);
    cr_assert(c, "%s: %s", text, error ? error->message : "");
    return c;
}

oc_validity fixture_judge(const fixture *f, const oc_case *c)
{
    g_autoptr(oc_ruling) ruling = oc_rule_on(f->book, c, 0, "cpu");
    return ruling->validity;
}

oc_case *fixture_generate(const fixture *f, const oc_seeds *seeds, const char *op, int64_t index)
{
    const char *fault = NULL;
    oc_generator generator = {.rules = f->book, .seed = 7, .seeds = seeds};
    oc_case *c = oc_generate(&generator, oc_catalog_find(f->catalog, op), index, &fault);
    cr_assert(c && !fault, "%s", fault ? fault : op);
    return c;
}

const oc_value *fixture_argument(const oc_case *c, int position)
{
    return c->statements[0].value->items[position];
}
