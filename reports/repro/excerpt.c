#include "reports/repro/excerpt.h"

#include "cases/base/data.h"

#include <string.h>

/* A module is a table from its names to these. */
typedef struct {
    char *text;
    GHashTable *module; /* where the names in the text are looked up; NULL for an import */
} definition;

/* A report holds thousands of scripts, so modules stay loaded. Only the main thread writes any. */
static GHashTable *modules;

#define TYPE "(?<type>[\\w.]+(?<items>\\[(?:[^][]|(?&items))*\\])?(?: \\| (?&type))?)"
#define DOCSTRING "\"\"\"(?s:.*?)\"\"\""

typedef enum { STATEMENT, ANNOTATED, ANNOTATION, IMPORTED, NAME, PATTERN_COUNT } pattern_name;

static const GRegex *pattern(pattern_name name)
{
    static const char *const sources[] = {
        /* Group 1 is the name that it defines, or group 2 the module that it imports from. */
        [STATEMENT] = "^" DOCSTRING "(*SKIP)(*FAIL)|^(?:[#@].*\n)*"
                      "(?:(?|(?:def|class|import) (\\w+)|(\\w+)(?=:| =))|from (\\S+) import)"
                      ".*(?:\n+[ )\\]}].*)*",
        [ANNOTATED] = "def \\w+\\((?s:.*?):$|^ *[\\w.]+\\K: " TYPE "(?= = )",
        /* Without annotations, a signature fits on one line. */
        [ANNOTATION] =
            "lambda[^:]*:(*SKIP)(*FAIL)|(?<=\\()\n +|,?\n *(?=\\))|\n *(?= )|(?::| ->) " TYPE
            "(?: (?<equals>=) )?",
        [IMPORTED] = "#.*(*SKIP)(*FAIL)|(?:\\w+ as )?(\\w+)",
        /* Group 1 is a name and group 2 the inside of an f-string. Other strings, comments,
         * attributes and keyword arguments are matched only to be passed over. */
        [NAME] =
            DOCSTRING "|\"(?:\\\\.|[^\"\\\\])*+\"|#.*|\\.\\w+|\\w+=|(?!f\")(\\w+)|f\"([^\"]*)\"",
    };
    static GRegex *compiled[PATTERN_COUNT];
    if (!compiled[name])
        compiled[name] = g_regex_new(sources[name], G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return compiled[name];
}

#define FOR_EACH_MATCH(match, name, text)                                                          \
    g_autoptr(GMatchInfo) match = NULL;                                                            \
    for (g_regex_match(pattern(name), text, 0, &(match)); g_match_info_matches(match);             \
         g_match_info_next(match, NULL))

static gboolean strip_annotations(const GMatchInfo *match, GString *out, void *unused G_GNUC_UNUSED)
{
    g_autofree char *text = g_match_info_fetch(match, 0);
    g_autofree char *bare =
        g_regex_replace(pattern(ANNOTATION), text, -1, 0, "\\g<equals>", 0, NULL);
    g_string_append(out, bare);
    return false;
}

static void define(GHashTable *module, const char *name, definition found)
{
    g_hash_table_insert(module, g_strdup(name), g_memdup2(&found, sizeof found));
}

static GHashTable *load(const char *name, GError **error);

/* From "..compat" in "lanes/fake" to "compat". */
static GHashTable *load_relative(const char *importer, const char *relative)
{
    size_t dots = strspn(relative, ".");
    g_autofree char *file = g_strdelimit(g_strdup(relative + dots), ".", '/');
    g_autofree char *path = g_strconcat(importer, dots > 1 ? "/../../" : "/../", file, NULL);
    g_autofree char *name = g_canonicalize_filename(path, "/");
    return *file ? load(name + 1, NULL) : NULL;
}

static void add_imports(GHashTable *module, const char *name, const char *from, const char *list)
{
    GHashTable *source = *from == '.' ? load_relative(name, from) : NULL;
    FOR_EACH_MATCH(match, IMPORTED, list)
    {
        g_autofree char *item = g_match_info_fetch(match, 0), *bound = g_match_info_fetch(match, 1);
        const definition *original = source ? g_hash_table_lookup(source, bound) : NULL;
        if (original)
            define(module, bound, *original);
        else if (*from != '.')
            define(module, bound, (definition){g_strdup_printf("from %s import %s", from, item)});
    }
}

static GHashTable *load(const char *name, GError **error)
{
    modules = modules ? modules : g_hash_table_new(g_str_hash, g_str_equal);
    GHashTable *module = g_hash_table_lookup(modules, name);
    if (module)
        return module;
    g_autofree char *file = g_strdup_printf("probe/%s.py", name), *source = NULL;
    g_autofree char *path = oc_data_path(file, error);
    if (!path || !g_file_get_contents(path, &source, NULL, error))
        return NULL;
    module = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(modules, g_strdup(name), module);
    FOR_EACH_MATCH(match, STATEMENT, source)
    {
        g_autofree char *text = g_match_info_fetch(match, 0),
                        *defined = g_match_info_fetch(match, 1),
                        *from = g_match_info_fetch(match, 2);
        const char *import = strstr(text, "import ");
        if (!*defined)
            add_imports(module, name, from, import + strlen("import "));
        else if (import && (import == text || import[-1] == '\n'))
            define(module, defined, (definition){(char *)g_intern_string(import)});
        else
            define(module, defined,
                   (definition){g_regex_replace_eval(pattern(ANNOTATED), text, -1, 0, 0,
                                                     strip_annotations, NULL, NULL),
                                module});
    }
    return module;
}

/* Adds each definition after those that it uses. `seen` holds their texts. */
static void gather(GHashTable *module, const char *code, GHashTable *seen, GPtrArray *imports,
                   GString *definitions)
{
    FOR_EACH_MATCH(match, NAME, code)
    {
        g_autofree char *name = g_match_info_fetch(match, 1),
                        *formatted = g_match_info_fetch(match, 2);
        for (const char *at = formatted; at && (at = strchr(at, '{')); at++) {
            g_autofree char *field = g_strndup(at, strcspn(at, "}"));
            gather(module, field, seen, imports, definitions);
        }
        const definition *used = name ? g_hash_table_lookup(module, name) : NULL;
        if (!used || !g_hash_table_add(seen, used->text))
            continue;
        if (!used->module) {
            g_ptr_array_add(imports, used->text);
            continue;
        }
        gather(used->module, used->text, seen, imports, definitions);
        g_string_append_printf(definitions, "%s\n\n\n", used->text);
    }
}

/* "import" comes before "from". */
static int compare_imports(const void *first, const void *second)
{
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    return *a == *b ? strcmp(a, b) : *b - *a;
}

char *oc_excerpt_around(const char *runner, const char *prelude, const char *code, GError **error)
{
    g_autofree char *own = g_strconcat("lanes/", runner, NULL),
                    *whole = g_strconcat(prelude, code, NULL);
    const char *const names[] = {own, "repro/__init__", "repro/invariants", "repro/checks",
                                 "repro/graphs"};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) imports = g_ptr_array_new();
    g_autoptr(GString) definitions = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        GHashTable *module = load(names[i], error);
        if (!module)
            return NULL;
        gather(module, whole, seen, imports, definitions);
    }
    g_ptr_array_sort(imports, compare_imports);
    g_autoptr(GString) standard = g_string_new(NULL), of_torch = g_string_new(NULL);
    for (guint i = 0; i < imports->len; i++) {
        const char *line = imports->pdata[i];
        g_string_append_printf(strstr(line, " torch") ? of_torch : standard, "%s\n", line);
    }
    return g_strdup_printf("%s\n%s\n%s\n\n%s%s\n", standard->str, prelude, of_torch->str,
                           definitions->str, code);
}

bool oc_excerpt_has(const char *runner, const char *name)
{
    g_autofree char *own = g_strconcat("lanes/", runner, NULL);
    GHashTable *module = load(own, NULL);
    return module && g_hash_table_contains(module, name);
}
