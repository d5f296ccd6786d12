/* The cell has a word for each case: "c" and the hash of its text, then "=" and the hash of its
 * form unless that varies. */
#include "reports/baseline/failures.h"

#include "cases/base/error.h"
#include "oracles/findings/causes.h"

#include <string.h>

enum { KEY_LENGTH = 7, LONGEST_CELL = 32000 /* that a spreadsheet keeps */ };

#define BLANKS " \t\r\n"

guint32 oc_text_hash(const char *text)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    digest[KEY_LENGTH - 1] = '\0';
    return (guint32)g_ascii_strtoull(digest, NULL, 16);
}

static char *word_for(const oc_finding *failure)
{
    g_autofree char *form = oc_finding_form(failure);
    guint32 key = oc_text_hash(failure->case_text);
    return failure->has_unsteady_form
               ? g_strdup_printf("c%06x", key)
               : g_strdup_printf("c%06x=%04x", key, oc_text_hash(form) & 0xffff);
}

/* A variant that someone typed into the row has no sample, and no cases to be held to. */
static bool is_watched(const oc_baseline_row *row, const oc_finding *failure)
{
    return *oc_baseline_cell(row, "failing") && !oc_baseline_is_flaky(row) &&
           json_string_length(json_object_get(row->samples, failure->variant)) > 0 &&
           failure->status != OC_FLAKY && failure->contract != OC_CONTRACT_OUT;
}

oc_failure_standing oc_failure_match(const oc_baseline_row *row, const oc_finding *failure)
{
    if (!is_watched(row, failure))
        return OC_FAILURE_KNOWN;
    g_autofree char *word = word_for(failure), *key = g_strndup(word, KEY_LENGTH);
    const char *listed = strstr(oc_baseline_cell(row, "failing"), key);
    if (!listed)
        return OC_FAILURE_UNLISTED;
    return listed[KEY_LENGTH] != '=' || g_str_has_prefix(listed, word) ? OC_FAILURE_KNOWN
                                                                       : OC_FAILURE_CHANGED;
}

static int compare_keys(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    return strncmp(left, right, KEY_LENGTH);
}

char *oc_failures_print(const GPtrArray *failures, const char *earlier)
{
    g_autoptr(GTree) words = g_tree_new_full(compare_keys, NULL, g_free, NULL);
    g_auto(GStrv) kept = g_strsplit_set(earlier, BLANKS, -1);
    for (char **word = kept; *word; word++)
        if (**word)
            g_tree_replace(words, g_strdup(*word), NULL);
    for (guint i = 0; i < failures->len; i++)
        g_tree_replace(words, word_for(failures->pdata[i]), NULL);
    g_autoptr(GString) cell = g_string_new(NULL);
    for (GTreeNode *node = g_tree_node_first(words); node; node = g_tree_node_next(node))
        g_string_append_printf(cell, "%s%s", cell->len ? " " : "", (char *)g_tree_node_key(node));
    /* With a part of the list, the other cases would look new. */
    return g_strdup(cell->len > LONGEST_CELL ? "" : cell->str);
}

bool oc_failures_check(const char *cell, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(cell, BLANKS, -1);
    for (char **word = words; *word; word++) {
        size_t length = strlen(*word);
        bool has_form = length == KEY_LENGTH + 5 && (*word)[KEY_LENGTH] == '=';
        if (length && (**word != 'c' || (length != KEY_LENGTH && !has_form) ||
                       strspn(*word, "0123456789abcdef=") != length))
            return oc_fail(error, OC_ERROR_INPUT,
                           "'%s' in the column 'failing' is damaged; restore or clear the cell",
                           *word);
    }
    return true;
}
