/* Safe text, colour and labelled fields, which the other terminal_*.c files print with. */
#include "reports/formats/terminal.h"

#include <unistd.h>

enum { LABEL_WIDTH = 10 };

bool oc_terminal_has_color(FILE *stream)
{
    const char *no_color = g_getenv("NO_COLOR");
    return !(no_color && *no_color) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
           isatty(fileno(stream));
}

/* Format characters include those that reverse the direction of text. */
static bool is_harmless(gunichar c)
{
    GUnicodeType type = g_unichar_type(c);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

void oc_terminal_print_text(FILE *stream, const char *text)
{
    for (const char *at = text; at && *at;) {
        gunichar c = g_utf8_get_char_validated(at, -1);
        bool valid = g_unichar_validate(c);
        const char *next = valid ? g_utf8_next_char(at) : at + 1;
        if (valid && is_harmless(c))
            fwrite(at, 1, (size_t)(next - at), stream);
        else if (c == '\n' || c == '\t')
            fputs(c == '\n' ? "\\n" : "\\t", stream);
        else if (next == at + 1)
            fprintf(stream, "\\x%02x", (unsigned char)*at);
        else
            fprintf(stream, "\\u%04x", c);
        at = next;
    }
}

void oc_terminal_print_styled(FILE *stream, oc_style style, const char *text)
{
    static const char *const codes[] = {
        [OC_STYLE_STRONG] = "1", [OC_STYLE_FAINT] = "2", [OC_STYLE_ALERT] = "1;31"};
    bool color = style != OC_STYLE_PLAIN && oc_terminal_has_color(stream);
    if (color)
        fprintf(stream, "\033[%sm", codes[style]);
    oc_terminal_print_text(stream, text);
    if (color)
        fputs("\033[0m", stream);
}

void oc_terminal_print_field(FILE *stream, const char *label, const char *text)
{
    if (!text)
        return;
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    g_auto(GStrv) lines = g_strsplit(trimmed, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *margin =
            g_strdup_printf("  %-*s ", LABEL_WIDTH, line == lines ? label : "");
        oc_terminal_print_styled(stream, OC_STYLE_FAINT, margin);
        oc_terminal_print_text(stream, *line);
        fputc('\n', stream);
    }
}
