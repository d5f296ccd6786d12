#include "cases/rules/tokens.h"

#include <errno.h>
#include <string.h>

/* g_intern_string leaks its table as that grows, which would hide our own leaks among reports. */
static const char *intern(const char *text)
{
    static GMutex lock;
    static GStringChunk *texts;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    texts = texts ? texts : g_string_chunk_new(4096);
    return g_string_chunk_insert_const(texts, text);
}

static const char *const reserved[] = {"and", "or", "not", "if", "else", "for", "in", NULL};

void oc_tokens_fail(oc_tokens *tokens, const char *what)
{
    if (!tokens->error && tokens->kind == OC_TOKEN_END)
        oc_fail(&tokens->error, OC_ERROR_INPUT, "%s:%d: expected %s, found the end of the line",
                tokens->place.file, tokens->place.line, what);
    else if (!tokens->error)
        oc_fail(&tokens->error, OC_ERROR_INPUT, "%s:%d: expected %s, found '%.40s'",
                tokens->place.file, tokens->place.line, what, tokens->text);
    tokens->kind = OC_TOKEN_END;
    tokens->text = tokens->rest = "";
}

/* Returns the end of the number, and sets no literal for one that is out of range. */
static const char *read_number(oc_tokens *tokens, const char *start)
{
    char *end;
    errno = 0;
    int64_t integer = g_ascii_strtoll(start, &end, 10);
    if ((*end != '.' || end[1] == '.') && *end != 'e' && *end != 'j') {
        tokens->literal = errno ? NULL : oc_term_int(tokens->arena, integer);
        return end;
    }
    double real = g_ascii_strtod(start, &end);
    oc_value number = {OC_VALUE_FLOAT, .real = real};
    if (*end == 'j')
        number = (oc_value){OC_VALUE_COMPLEX, .imaginary = real};
    tokens->literal = oc_term_from_scalar(tokens->arena, &number);
    return end + (*end == 'j');
}

static const char *read_text(oc_tokens *tokens, const char *start)
{
    const char *end = start + 1 + strcspn(start + 1, (char[]){*start, '\n', '\0'});
    if (*end != *start)
        return end;
    oc_term *text = oc_term_new(tokens->arena, OC_TERM_TEXT, 0);
    text->text = oc_arena_text_n(tokens->arena, start + 1, (size_t)(end - start - 1));
    tokens->literal = text;
    return end + 1;
}

static const char *read_sign(const char *start)
{
    static const char *const pairs[] = {"==", "!=", "<=", ">=", "..", "//", "**"};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (g_str_has_prefix(start, pairs[i]))
            return start + 2;
    return g_utf8_next_char(start);
}

void oc_tokens_advance(oc_tokens *tokens)
{
    const char *start = tokens->rest, *end;
    for (; g_ascii_isspace(*start); start++)
        tokens->place.line += *start == '\n';
    tokens->literal = NULL;
    tokens->kind = OC_TOKEN_LITERAL;
    if (!*start) {
        tokens->kind = OC_TOKEN_END;
        end = start;
    } else if (g_ascii_isdigit(*start)) {
        end = read_number(tokens, start);
    } else if (*start == '\'' || *start == '"') {
        end = read_text(tokens, start);
    } else if (g_ascii_isalpha(*start) || *start == '_') {
        tokens->kind = OC_TOKEN_WORD;
        for (end = start; g_ascii_isalnum(*end) || *end == '_';)
            end++;
    } else {
        tokens->kind = OC_TOKEN_SIGN;
        end = read_sign(start);
    }
    g_autofree char *text = g_strndup(start, (size_t)(end - start));
    tokens->text = intern(text);
    tokens->rest = end;
    if (tokens->kind == OC_TOKEN_LITERAL && !tokens->literal)
        oc_tokens_fail(tokens, g_ascii_isdigit(*start) ? "a 64-bit integer" : "a closed string");
}

void oc_tokens_start(oc_tokens *tokens, oc_arena *arena, oc_place place, const char *text)
{
    *tokens = (oc_tokens){arena, place, text};
    oc_tokens_advance(tokens);
}

bool oc_tokens_at(const oc_tokens *tokens, const char *text)
{
    return g_str_equal(tokens->text, text);
}

bool oc_tokens_accept(oc_tokens *tokens, const char *text)
{
    if (!oc_tokens_at(tokens, text))
        return false;
    oc_tokens_advance(tokens);
    return true;
}

void oc_tokens_expect(oc_tokens *tokens, const char *text)
{
    if (oc_tokens_accept(tokens, text))
        return;
    g_autofree char *quoted = g_strdup_printf("'%s'", text);
    oc_tokens_fail(tokens, quoted);
}

const char *oc_tokens_expect_name(oc_tokens *tokens)
{
    if (tokens->kind != OC_TOKEN_WORD || g_strv_contains(reserved, tokens->text))
        oc_tokens_fail(tokens, "a name");
    const char *name = tokens->text;
    oc_tokens_advance(tokens);
    return name;
}
