/* A rule file, read after the prelude. Its last rule then draws cases and judges them, for made-up
 * operators that have its parameters. */
#include "cases/generate/generator.h"
#include "cases/rules/link.h"
#include "cases/rules/ruling.h"
#include "cases/tests/fuzz/fuzz.h"

#include <string.h>

typedef enum { PLAIN, IN_PLACE, OUT, FOREACH, FORM_COUNT } form;

static const char *guess_type(const char *clause)
{
    static const char *const signs[][2] = {
        {"tensor(", "TensorType"}, {"like(", "TensorType"}, {"dtype in", "ScalarTypeType"},
        {"bools", "BoolType"},     {"'", "StringType"},     {"scalars", "NumberType"},
        {"reals", "FloatType"}};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(clause, signs[i][0]))
            return signs[i][1];
    return "SymIntType";
}

static json_t *describe_parameter(const oc_clause *clause, form shape, bool is_first)
{
    const char *text = clause->text;
    json_t *type = strstr(text, "None") ? json_pack("[s]", "OptionalType") : json_array();
    if (shape == FOREACH || strstr(text, "in list_of") || strstr(text, "in [") ||
        strstr(text, "in shape") || strstr(text, "in dims"))
        json_array_append_new(type, json_string("ListType"));
    json_array_append_new(type, json_string(guess_type(text)));
    return json_pack("{ss so sb}", "name", clause->names[0], "type", type, "written",
                     shape == IN_PLACE && is_first);
}

static oc_catalog *make_catalog(const oc_rule *rule, form shape)
{
    json_t *parameters = json_array();
    for (int i = 0; i < rule->clause_count; i++)
        if (rule->clauses[i].kind == OC_CLAUSE_IN)
            json_array_append_new(parameters, describe_parameter(&rule->clauses[i], shape,
                                                                 !json_array_size(parameters)));
    if (shape == OUT)
        json_array_append_new(parameters, json_pack("{ss s[s] sb sb}", "name", "out", "type",
                                                    "TensorType", "written", 1, "keyword_only", 1));
    g_auto(GStrv) parts = g_strsplit(rule->operators[0], ".", 3);
    g_autofree char *name =
        g_strdup_printf("%s.%s%s%s.%s", parts[0], shape == FOREACH ? "_foreach_" : "", parts[1],
                        shape == IN_PLACE ? "_" : "", parts[2] ? parts[2] : "default");
    json_auto_t *described = json_pack("[{ss ss so s[{s[s]}]}]", "name", name, "schema", name,
                                       "parameters", parameters, "returns", "type", "TensorType");
    return oc_catalog_parse(described, NULL);
}

static const oc_rule *find_last_rule(oc_arena *arena, const char *prelude, GPtrArray *blocks)
{
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    bool is_linked = oc_rules_parse_file(arena, prelude, blocks, NULL) &&
                     oc_rules_link(arena, blocks, rules, NULL);
    return is_linked && rules->len ? rules->pdata[rules->len - 1] : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *paths[] = {OC_SOURCE_DIR "/cases/families/prelude.rules", fuzz_file(data, size),
                           NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_arena) arena = oc_arena_new();
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    /* Most inputs end here, before the cost of the prelude. */
    bool is_parsed = oc_rules_parse_file(arena, paths[1], blocks, &error);
    fuzz_check_outcome(is_parsed, error);
    if (!is_parsed)
        return 0;

    g_autoptr(oc_rulebook) book = oc_rulebook_read(paths, &error);
    fuzz_check_outcome(book, error);
    const oc_rule *rule = book ? find_last_rule(arena, paths[0], blocks) : NULL;
    g_autoptr(oc_catalog) catalog = rule ? make_catalog(rule, size % FORM_COUNT) : NULL;
    if (!catalog)
        return 0;

    oc_rulebook_fit(book, catalog);
    bool fits = oc_rulebook_check_file(book, catalog, paths[1], &error);
    fuzz_check_outcome(fits, error);
    const char *fault;
    g_autoptr(oc_case) c = oc_generate(&(oc_generator){.rules = book},
                                       oc_catalog_ops(catalog)->pdata[0], (int64_t)size, &fault);
    if (c)
        oc_ruling_free(oc_rule_on(book, c, 0, "cuda"));
    return 0;
}
