#include "reports/formats/html.h"

#include <string.h>

static const char *const styles[] = {"style.css", NULL};
static const char *const bodies[] = {"body.html", NULL};
static const char *const scripts[] = {"common.js", "difference.js", "picture.js",  "finding.js",
                                      "causes.js", "list.js",       "coverage.js", "conformance.js",
                                      "reach.js",  "overview.js",   NULL};

static GString *join_files(const char *folder, const char *const *names, GError **error)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (; *names; names++) {
        g_autofree char *path = g_build_filename(folder, *names, NULL);
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, error))
            return NULL;
        g_string_append(joined, text);
    }
    /* A browser drops them before it checks the hash. */
    g_string_replace(joined, "\r", "", 0);
    return g_steal_pointer(&joined);
}

static char *hash_for_policy(const GString *text)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text->str, (gssize)text->len);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

/* Only a '<' can end a script element or open a comment in one, and JSON has it only in strings. */
static int append_json(const char *buffer, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (buffer[i] == '<')
            g_string_append(out, "\\u003c");
        else
            g_string_append_c((GString *)out, buffer[i]);
    }
    return 0;
}

GString *oc_html_report(const oc_digest *digest, const char *page_folder, GError **error)
{
    g_autoptr(GString) style = join_files(page_folder, styles, error);
    g_autoptr(GString) body = style ? join_files(page_folder, bodies, error) : NULL;
    g_autoptr(GString) script = body ? join_files(page_folder, scripts, error) : NULL;
    if (!script)
        return NULL;
    g_autofree char *style_hash = hash_for_policy(style), *script_hash = hash_for_policy(script);
    g_autofree char *title = g_markup_escape_text(digest->headline, -1);

    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
                    " style-src 'sha256-%s'; script-src 'sha256-%s'\">\n"
                    "<title>opconform: %s</title>\n<style>%s</style>\n%s"
                    "<script id=\"data\" type=\"application/json\">",
                    style_hash, script_hash, title, style->str, body->str);
    json_t *data = oc_html_data(digest);
    json_dump_callback(data, append_json, out, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(data);
    g_string_append_printf(out, "</script>\n<script>%s</script>\n</html>\n", script->str);
    return out;
}

bool oc_html_is_report(const char *text)
{
    return g_str_has_prefix(text, "<!doctype html>\n") && strstr(text, "\n<title>opconform: ") &&
           g_str_has_suffix(text, "</script>\n</html>\n");
}
