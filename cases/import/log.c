#include "cases/import/log.h"

#include "cases/import/log_call.h"
#include "cases/import/shared_storage.h"
#include "cases/model/aliasing.h"
#include "cases/notation/notation.h"
#include "cases/notation/parser.h"

#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

struct oc_log {
    oc_globs *ops;
    int most_alike;
    char *op;
    GHashTable *seen, *alike; /* the text of a case without some details, to how often it came */
};

oc_log *oc_log_new(oc_globs *ops, int most_alike)
{
    oc_log *log = g_new(oc_log, 1);
    *log = (oc_log){ops, most_alike, NULL,
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return log;
}

void oc_log_free(oc_log *log)
{
    if (!log)
        return;
    g_hash_table_unref(log->seen);
    g_hash_table_unref(log->alike);
    g_free(log->op);
    g_free(log);
}

void oc_log_end_file(oc_log *log)
{
    g_clear_pointer(&log->op, g_free);
}

const char *oc_log_operator(const oc_log *log)
{
    return log->op;
}

static bool require_end(oc_scanner *scanner)
{
    return !*oc_scanner_peek(scanner) || oc_scanner_expected(scanner, "the end of the line");
}

static char *parse_operator(oc_scanner *scanner)
{
    if (!oc_scanner_require(scanner, ':', "':' and an operator"))
        return NULL;
    const char *at = oc_scanner_peek(scanner);
    if (g_str_has_prefix(at, "torch.ops."))
        scanner->at += strlen("torch.ops.");
    const char *namespace = oc_scanner_word(scanner);
    const char *name = oc_scanner_accept(scanner, '.') ? oc_scanner_word(scanner) : NULL;
    const char *overload = oc_scanner_accept(scanner, '.') ? oc_scanner_word(scanner) : "default";
    if (!namespace || !name || !overload) {
        oc_scanner_expected_at(scanner, at, "an operator such as aten.add.Tensor");
        return NULL;
    }
    /* The published logs are older than the merging of these two overloads. */
    if (g_str_equal(namespace, "aten") && g_str_equal(name, "sum") &&
        g_str_equal(overload, "SymInt"))
        overload = "dim_IntList";
    return require_end(scanner) ? g_strjoin(".", namespace, name, overload, NULL) : NULL;
}

/* The number of earlier cases that print as this one does. */
static int count_earlier(GHashTable *counts, const oc_case *c)
{
    char *text = oc_case_print(c);
    int earlier = GPOINTER_TO_INT(g_hash_table_lookup(counts, text));
    g_hash_table_insert(counts, text, GINT_TO_POINTER(MIN(earlier + 1, G_MAXINT - 1)));
    return earlier;
}

/* Spoils the case. */
static bool is_new(oc_log *log, oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        tensor->fill = tensor->data = NULL;
    }
    if (count_earlier(log->seen, c) > 0)
        return false;
    g_autoptr(GPtrArray) floats = oc_case_collect(c, OC_VALUE_FLOAT);
    for (guint i = 0; i < floats->len; i++)
        ((oc_value *)floats->pdata[i])->real = 0;
    for (guint i = 0; i < tensors->len; i++) {
        const oc_value *input = tensors->pdata[i];
        input->tensor->layout.offset = input->tensor->layout.offset > 0;
        if (input->tensor->base) /* its length follows from the offsets */
            oc_input_owner(c, input)->tensor->layout.size[0] = 0;
    }
    return log->most_alike == 0 || count_earlier(log->alike, c) < log->most_alike;
}

static char *parse_counted_call(oc_log *log, oc_scanner *scanner, oc_case *c)
{
    int64_t count = 0;
    if (!log->op)
        oc_scanner_fail(scanner, scanner->line, "expected a readable 'Operator:' line above");
    if (!log->op || !oc_globs_match(log->ops, log->op) ||
        !oc_scanner_require(scanner, ':', "':' and a count") ||
        !oc_parse_integer(scanner, 0, "a count", &count) ||
        !oc_scanner_require(scanner, ',', "',' and the arguments"))
        return NULL;
    const char *at = oc_scanner_peek(scanner);
    oc_value *call = oc_log_parse_call(scanner, log->op);
    if (!call || !require_end(scanner))
        return NULL;
    oc_case_append(c, NULL, call);
    oc_name_shared_storages(c);

    /* Reading it back applies the limits, and all else that a .cases file must keep to. */
    g_autofree char *text = oc_case_print(c);
    g_autoptr(GError) refusal = NULL;
    g_autoptr(oc_case) checked = oc_case_parse(text, &refusal);
    if (!checked)
        oc_scanner_fail(scanner, at, "%s", strchr(refusal->message, ' ') + 1);
    return checked && is_new(log, c) ? oc_case_print(checked) : NULL;
}

/* The calls below a mangled heading must not go to the operator above it. */
static bool may_be_heading(const char *line)
{
    g_autofree char *lower = g_ascii_strdown(line, -1);
    return g_str_has_prefix(lower, "op") || strstr(lower, "rator") || strstr(lower, "aten");
}

static bool is_word(const char *word, const char *wanted)
{
    return word && g_ascii_strcasecmp(word, wanted) == 0;
}

char *oc_log_read_line(oc_log *log, const char *line, GError **error)
{
    g_autoptr(oc_case) c = oc_case_new();
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    oc_scanner scanner = {valid, valid, c->arena};
    const char *at = oc_scanner_peek(&scanner), *damage = strstr(at, REPLACEMENT_CHARACTER);
    const char *word = oc_scanner_word(&scanner);
    char *text = NULL;
    if (is_word(word, "cnt") && damage) {
        oc_scanner_fail(&scanner, damage, "expected UTF-8 text");
    } else if (is_word(word, "cnt")) {
        text = parse_counted_call(log, &scanner, c);
    } else if (is_word(word, "Operator")) {
        g_free(log->op);
        log->op = parse_operator(&scanner);
    } else if (*at) {
        oc_scanner_expected_at(&scanner, at, "'Operator:' or 'cnt:'");
        if (may_be_heading(at))
            oc_log_end_file(log);
    }
    if (scanner.error)
        g_propagate_error(error, scanner.error);
    return text;
}
