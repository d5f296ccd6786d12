#include "reports/repro/parts.h"

#include <stdbool.h>
#include <string.h>

extern const char oc_repro_parts[];

struct oc_parts {
    char **names; /* in order; these strings also hold the texts */
    GHashTable *texts, *variables;
    GRegex *variable, *identifier;
};

oc_parts *oc_parts_new(void)
{
    oc_parts *parts = g_new(oc_parts, 1);
    parts->names = g_strsplit(oc_repro_parts + strlen("#: "), "\n#: ", -1);
    parts->texts = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = parts->names; *name; name++) {
        char *end = strchr(*name, '\n');
        *end = '\0';
        g_hash_table_insert(parts->texts, *name, g_strchomp(end + 1));
    }
    parts->variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    parts->variable = g_regex_new("\\$(\\w+)", 0, 0, NULL);
    /* Group 1 is a name and group 2 the inside of an f-string. Other strings, comments, attributes
     * and keyword arguments are matched only to be passed over. */
    parts->identifier =
        g_regex_new("\"\"\"[^\"]*\"\"\"|\"(?:\\\\.|[^\"\\\\])*+\"|#.*|\\.\\w+|\\w+=|"
                    "(?!f\")(\\w+)|f\"([^\"]*)\"",
                    0, 0, NULL);
    return parts;
}

void oc_parts_free(oc_parts *parts)
{
    g_strfreev(parts->names);
    g_hash_table_unref(parts->texts);
    g_hash_table_unref(parts->variables);
    g_regex_unref(parts->variable);
    g_regex_unref(parts->identifier);
    g_free(parts);
}

void oc_parts_set(oc_parts *parts, const char *variable, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_hash_table_insert(parts->variables, g_strdup(variable), g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static gboolean substitute(const GMatchInfo *match, GString *out, void *variables)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = g_hash_table_lookup(variables, name);
    g_assert(value);
    g_string_append(out, value);
    return false;
}

char *oc_parts_expand(const oc_parts *parts, const char *name)
{
    const char *text = g_hash_table_lookup(parts->texts, name);
    g_assert(text);
    return g_regex_replace_eval(parts->variable, text, -1, 0, 0, substitute, parts->variables,
                                NULL);
}

static void find_used(const oc_parts *parts, const char *code, GHashTable *used)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(parts->identifier, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1),
                        *formatted = g_match_info_fetch(match, 2);
        for (const char *at = formatted; at && (at = strchr(at, '{')); at++) {
            g_autofree char *field = g_strndup(at, strcspn(at, "}"));
            find_used(parts, field, used);
        }
        if (!name || !g_hash_table_contains(parts->texts, name) ||
            g_hash_table_contains(used, name))
            continue;
        char *text = oc_parts_expand(parts, name);
        g_hash_table_insert(used, g_steal_pointer(&name), text);
        find_used(parts, text, used);
    }
}

void oc_parts_gather(const oc_parts *parts, const char *code, GString *standard_imports,
                     GString *torch_imports, GString *definitions)
{
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    find_used(parts, code, used);
    for (char **name = parts->names; *name; name++) {
        const char *text = g_hash_table_lookup(used, *name);
        if (!text)
            continue;
        if (g_str_has_prefix(text, "import ") || g_str_has_prefix(text, "from "))
            g_string_append_printf(strstr(text, " torch") ? torch_imports : standard_imports,
                                   "%s\n", text);
        else
            g_string_append_printf(definitions, "%s\n\n\n", text);
    }
}
