/* A sample gets the first check of its kind whose sentences fit, so oc_check lists the narrower
 * ones first. One that none fits keeps its texts, and has no repro script. */
#include "oracles/findings/finding.h"
#include "reports/store/schema.h"

static void add_pattern(GString *pattern, const char *sentence, const char *answer)
{
    g_autofree char *escaped = g_regex_escape_string(sentence, -1);
    g_autoptr(GString) text = g_string_new(escaped);
    const char *const parts[][2] = {{"\\$a", answer},
                                    {"\\$p", "s?"},
                                    {"\\$w", "(?<place>.*?)"},
                                    {"\\$s", "(?<subject>.*?)"},
                                    {"\\$i", "(?<index>\\d+)"},
                                    {"\\$r", "( of (?<role>input|gradient) (?<index>\\d+))?"},
                                    {"\\|", "|"}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_replace(text, parts[i][0], parts[i][1], 0);
    g_string_append_printf(pattern, "(%s)\\x1f", text->str);
}

/* In SQL, part(NAME, expected, observed) is that group of the pattern, or NULL. */
static void fetch_part(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *text = g_strdup_printf("%s\x1f%s\x1f", sqlite3_value_text(arguments[1]),
                                            sqlite3_value_text(arguments[2]));
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    int start, end;
    if (g_regex_match(sqlite3_user_data(context), text, 0, &match) &&
        g_match_info_fetch_named_pos(match, name, &start, &end) && start >= 0)
        sqlite3_result_text(context, text + start, end - start, SQLITE_TRANSIENT);
}

static const char derive[] =
    "UPDATE samples SET claim_check = ?1, claim_place = part('place', expected, observed),"
    " claim_expected = part('expected', expected, observed),"
    " claim_observed = part('observed', expected, observed),"
    " claim_subject = part('subject', expected, observed),"
    " claim_index = coalesce(part('index', expected, observed), 0),"
    " claim_role = coalesce(part('role', expected, observed),"
    "  iif(?1 IN ('input_metadata', 'input_write'), 'input', 'output')),"
    " claim_alternate = dispatcher IS 'python' OR instr(detail, 'is Inductor''s own.') IS TRUE"
    " WHERE claim_check IS NULL AND (kind = ?2 OR (kind, ?2) = ('buffer_size', 'size'))"
    " AND (?1 != 'pin' OR instr(detail, 'one formula fits'))"
    " AND part('fits', expected, observed) NOT NULL";

bool oc_derive_old_claims(oc_sql *sql, GError **error)
{
    for (const oc_check_info *check = oc_checks + 1; check <= &oc_checks[OC_CHECK_ACCEPTS];
         check++) {
        g_autoptr(GString) pattern = g_string_new("\\A(?<fits>)");
        add_pattern(pattern, check->expected, "(?<expected>.*)");
        add_pattern(pattern, check->observed ? check->observed : check->expected,
                    "(?<observed>.*)");
        /* Over raw bytes, since a text may quote PyTorch in any encoding. */
        GRegex *regex =
            g_regex_new(pattern->str, G_REGEX_DOTALL | G_REGEX_RAW | G_REGEX_DUPNAMES, 0, NULL);
        if (sqlite3_create_function_v2(oc_sql_handle(sql), "part", 3, SQLITE_UTF8, regex,
                                       fetch_part, NULL, NULL,
                                       (GDestroyNotify)g_regex_unref) != SQLITE_OK)
            return oc_sql_fail(sql, error);
        if (!oc_sql_run(sql, derive,
                        OC_VALUES(OC_TEXT(check->name), OC_TEXT(oc_kind_names[check->kind])),
                        error))
            return false;
    }
    return true;
}
