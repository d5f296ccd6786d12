#include "cases/base/globs.h"

#include <string.h>

typedef struct {
    char *text;
    bool matched;
} pattern;

struct oc_globs {
    GArray *patterns; /* empty where everything matches */
};

static void add_pattern(oc_globs *globs, const char *text)
{
    pattern added = {.text = g_utf8_make_valid(text, -1)};
    g_array_append_val(globs->patterns, added);
}

oc_globs *oc_globs_parse(const char *comma_separated)
{
    oc_globs *globs = g_new(oc_globs, 1);
    globs->patterns = g_array_new(false, false, sizeof(pattern));
    if (!comma_separated)
        return globs;
    g_auto(GStrv) parts = g_strsplit(comma_separated, ",", -1);
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            add_pattern(globs, *part);
    /* An unset shell variable must not pass for "every operator". */
    if (globs->patterns->len == 0)
        add_pattern(globs, comma_separated);
    return globs;
}

void oc_globs_free(oc_globs *globs)
{
    if (!globs)
        return;
    for (guint i = 0; i < globs->patterns->len; i++)
        g_free(g_array_index(globs->patterns, pattern, i).text);
    g_array_unref(globs->patterns);
    g_free(globs);
}

/* "aten.add" for "aten.add.Tensor". */
static char *without_overload(const char *op)
{
    const char *last_dot = strrchr(op, '.');
    return last_dot == strchr(op, '.') ? g_strdup(op) : g_strndup(op, (gsize)(last_dot - op));
}

bool oc_globs_match(oc_globs *globs, const char *op)
{
    g_autofree char *packet = without_overload(op);
    bool any = globs->patterns->len == 0;
    for (guint i = 0; i < globs->patterns->len; i++) {
        pattern *each = &g_array_index(globs->patterns, pattern, i);
        if (g_pattern_match_simple(each->text, op) || g_pattern_match_simple(each->text, packet))
            any = each->matched = true;
    }
    return any;
}

const char *oc_globs_first_unmatched(const oc_globs *globs)
{
    for (guint i = 0; i < globs->patterns->len; i++) {
        const pattern *each = &g_array_index(globs->patterns, pattern, i);
        if (!each->matched)
            return each->text;
    }
    return NULL;
}
