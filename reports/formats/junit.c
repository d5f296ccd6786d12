#include "reports/formats/junit.h"

#include "reports/formats/op_rows.h"

#include <string.h>

#define PROLOGUE "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites"

typedef enum { PASSED, FAILURE, ERROR, SKIPPED, RESULT_COUNT } result;

typedef struct {
    const char *group, *name; /* together they are unique, and the same every night */
    result result;
    const char *type, *message; /* of a result other than PASSED; `type` is optional */
    const char *text;           /* optional */
} test;

typedef struct {
    GString *tests;
    guint total, counts[RESULT_COUNT];
} suite;

/* XML 1.0 cannot hold most control characters, even as references, so they are spelled out. */
static void append_text(GString *out, const char *text, bool is_attribute)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool is_blank = c == '\n' || c == '\t';
        if (c == '<' || c == '>' || c == '&' || c == '\r' ||
            (is_attribute && (c == '"' || is_blank)))
            g_string_append_printf(out, "&#%u;", c);
        else if ((c < ' ' && !is_blank) || c == 0xfffe || c == 0xffff)
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
    }
}

static void append_attribute(GString *out, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(out, " %s=\"", name);
    append_text(out, value, true);
    g_string_append_c(out, '"');
}

static void add_test(suite *to, const test *added)
{
    static const char *const tags[] = {
        [PASSED] = "system-out", [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"};
    GString *out = to->tests;
    to->total++;
    to->counts[added->result]++;
    g_string_append(out, "    <testcase");
    append_attribute(out, "classname", added->group);
    append_attribute(out, "name", added->name);
    g_string_append_printf(out, " time=\"0\">\n      <%s", tags[added->result]);
    if (added->result == FAILURE || added->result == ERROR)
        append_attribute(out, "type", added->type);
    if (added->result != PASSED)
        append_attribute(out, "message", added->message);
    g_string_append_c(out, '>');
    append_text(out, added->text ? added->text : "", false);
    g_string_append_printf(out, "</%s>\n    </testcase>\n", tags[added->result]);
}

static char *describe(const oc_entry *entry)
{
    const oc_finding *finding = entry->finding;
    const char *const fields[][2] = {{"impact", oc_impact_names[finding->triage.impact]},
                                     {"public", finding->triage.public_name},
                                     {"at_fault", finding->at_fault},
                                     {"cause", finding->cause},
                                     {"case", finding->case_text},
                                     {"expected", finding->expected},
                                     {"observed", finding->observed},
                                     {"detail", finding->detail},
                                     {"source", finding->source},
                                     {"note", entry->note},
                                     {"reason", entry->reason},
                                     {"link", entry->link}};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (fields[i][1] && *fields[i][1])
            g_string_append_printf(text, "%s: %s\n", fields[i][0], fields[i][1]);
    return g_string_free(text, false);
}

/* A finding that fails no job is an expected failure, which JUnit readers know as skipped. */
static void add_finding(suite *to, const oc_digest *digest, const oc_entry *entry)
{
    const oc_finding *finding = entry->finding;
    const char *label = oc_digest_label(digest, entry), *kind = oc_kind_names[finding->kind];
    g_autofree char *name =
        g_strdup_printf("%s@%s %s", finding->lane, finding->device, finding->id);
    g_autofree char *message =
        g_strdup_printf("%s%s%s in %.*s", label ? label : "", label ? ": " : "", kind,
                        (int)strcspn(finding->case_text, "\n"), finding->case_text);
    g_autofree char *text = describe(entry);
    result unless_failed = entry->standing == OC_STANDING_FIXED ? PASSED : SKIPPED;
    add_test(to, &(test){finding->op, name, entry->fails ? FAILURE : unless_failed, kind, message,
                         text});
}

static void add_operator(suite *to, const oc_op_row *row)
{
    const oc_op_counts *counts = row->counts;
    const char *obstacle = row->skips->len > 0 ? ((const oc_skip *)row->skips->pdata[0])->reason
                                               : "no case was compared";
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT " cases, %" G_GINT64_FORMAT
                                            " valid, %" G_GINT64_FORMAT " compared",
                                            counts->cases, counts->valid, counts->compared);
    add_test(to, &(test){counts->op, "other cases", counts->compared > 0 ? PASSED : SKIPPED, NULL,
                         obstacle, text});
}

/* Always there, so that a run that fell short is not green, and no report is without a test. */
static void add_run(suite *to, const oc_digest *digest)
{
    g_autoptr(GString) alerts = g_string_new(NULL);
    bool fails = false;
    for (guint i = 0; i < digest->alerts->len; i++) {
        const oc_alert *alert = digest->alerts->pdata[i];
        g_string_append_printf(alerts, "%s%s", i ? " " : "", alert->text);
        fails |= alert->fails;
    }
    add_test(to, &(test){"opconform", "the run", fails ? ERROR : PASSED, "run", alerts->str,
                         alerts->len ? alerts->str : digest->headline});
}

static void append_totals(GString *out, const suite *of)
{
    g_string_append_printf(out, " name=\"opconform\" tests=\"%u\" failures=\"%u\" errors=\"%u\"",
                           of->total, of->counts[FAILURE], of->counts[ERROR]);
}

static int64_t seconds_taken(const oc_run *run)
{
    if (!run->finished)
        return 0;
    g_autoptr(GDateTime) start = g_date_time_new_from_iso8601(run->started, NULL);
    g_autoptr(GDateTime) end = g_date_time_new_from_iso8601(run->finished, NULL);
    return start && end ? g_date_time_difference(end, start) / G_TIME_SPAN_SECOND : 0;
}

static GString *wrap(const suite *all, const oc_run *run)
{
    /* The schema's timestamp has no zone. */
    g_autofree char *started = g_strndup(run->started, strcspn(run->started, "Z"));
    GString *out = g_string_new(PROLOGUE);
    append_totals(out, all);
    g_string_append(out, ">\n  <testsuite");
    append_totals(out, all);
    g_string_append_printf(out, " skipped=\"%u\" time=\"%" G_GINT64_FORMAT "\"",
                           all->counts[SKIPPED], seconds_taken(run));
    append_attribute(out, "timestamp", started);
    append_attribute(out, "hostname", run->host);
    g_string_append(out, ">\n    <properties>\n      <property name=\"torch_version\"");
    append_attribute(out, "value", run->torch_version ? run->torch_version : "");
    g_string_append_printf(out,
                           "/>\n      <property name=\"seed\" value=\"%" G_GINT64_FORMAT "\"/>\n"
                           "    </properties>\n%s  </testsuite>\n</testsuites>\n",
                           run->seed, all->tests->str);
    return out;
}

GString *oc_junit_report(const oc_digest *digest)
{
    const oc_snapshot *snapshot = digest->snapshot;
    g_autoptr(GString) tests = g_string_new(NULL);
    suite all = {.tests = tests};
    add_run(&all, digest);
    for (guint i = 0; i < digest->entries->len; i++)
        add_finding(&all, digest, oc_digest_entry(digest, i));
    g_autoptr(GPtrArray) rows =
        oc_op_rows(snapshot->op_counts, snapshot->skips, snapshot->findings);
    for (guint i = 0; i < rows->len; i++)
        add_operator(&all, rows->pdata[i]);
    return wrap(&all, snapshot->run);
}

bool oc_junit_is_report(const char *text)
{
    return g_str_has_prefix(text, PROLOGUE " name=\"opconform\" ") &&
           g_str_has_suffix(text, "</testsuites>\n");
}
