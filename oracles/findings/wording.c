#include "oracles/findings/wording.h"

#include <string.h>

/* Over raw bytes, since a text may quote PyTorch in any encoding. */
static GRegex *compile(const char *format)
{
    g_autofree char *escaped = g_regex_escape_string(format, -1);
    g_autoptr(GString) pattern = g_string_new("\\A");
    for (const char *at = escaped; *at; at++) {
        if (*at != '%') {
            g_string_append_c(pattern, *at);
            continue;
        }
        at += 1 + strspn(at + 1, "l");
        g_assert(*at == 's' || *at == 'd');
        g_string_append(pattern, *at == 's' ? "(.*)" : "(-?[0-9]+)");
    }
    g_string_append(pattern, "\\z");
    return g_regex_new(pattern->str, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
}

bool oc_wording_matches(const char *format, const char *text)
{
    g_autoptr(GRegex) regex = compile(format);
    return g_regex_match(regex, text, 0, NULL);
}

char *oc_wording_read(const char *format, const char *text, int position)
{
    g_autoptr(GRegex) regex = compile(format);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, position + 1) : NULL;
}

bool oc_wording_mentions(const char *detail, const char *phrase)
{
    return detail && strstr(detail, phrase);
}
