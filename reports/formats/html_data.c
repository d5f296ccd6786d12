/* The JSON that the HTML report's scripts draw. No other program reads it, so it may change. */
#include "oracles/findings/grouping.h"
#include "reports/conformance/print.h"
#include "reports/formats/flow.h"
#include "reports/formats/html.h"
#include "reports/formats/json.h"
#include "reports/formats/title.h"
#include "reports/repro/repro.h"

/* Repro scripts have most of their lines in common, so each is a list of positions in one table. */
typedef struct {
    json_t *lines;
    json_t *positions; /* by the text of the line */
} line_table;

static json_t *intern_lines(line_table *table, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    json_t *positions = json_array();
    for (char **line = lines; *line; line++) {
        if (!json_object_get(table->positions, *line)) {
            json_object_set_new(table->positions, *line,
                                json_integer((json_int_t)json_array_size(table->lines)));
            json_array_append_new(table->lines, json_string(*line));
        }
        json_array_append(positions, json_object_get(table->positions, *line));
    }
    return positions;
}

static void add_repro(json_t *object, const oc_finding *finding, const oc_run *run,
                      line_table *table)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *script = oc_repro_script(finding, run, &error);
    if (script)
        json_object_set_new(object, "repro", intern_lines(table, script));
    else
        oc_json_set_text(object, "no_repro", error->message);
}

static void add_demonstration(json_t *object, const oc_finding *finding, const oc_run *run)
{
    const oc_triage *triage = &finding->triage;
    g_autofree char *script = oc_repro_short_script(finding, run),
                    *call = script ? oc_finding_call(finding) : NULL;
    oc_json_set_text(object, "short_script", script);
    oc_json_set_text(object, "call", call);
    oc_json_set_text(object, "right", triage->right);
    oc_json_set_text(object, "wrong", triage->wrong);
    json_object_set_new(object, "picture",
                        triage->picture ? json_loads(triage->picture, 0, NULL) : NULL);
    json_object_set_new(object, "flow", oc_flow_describe(finding->case_text));
}

static const char *name_change(const oc_digest *digest, const oc_entry *entry)
{
    if (!digest->has_reference)
        return NULL;
    if (oc_entry_is_new(entry))
        return "new";
    if (entry->standing == OC_STANDING_EXPECTED || entry->standing == OC_STANDING_FLAKY)
        return "known";
    return oc_standing_names[entry->standing];
}

static void drop_nulls(json_t *object)
{
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(object, next, key, value) if (json_is_null(value))
        json_object_del(object, key);
}

static json_t *describe_entry(const oc_digest *digest, const oc_entry *entry, line_table *table)
{
    const oc_finding *finding = entry->finding;
    json_t *object = oc_json_finding(finding);
    oc_json_set_text(object, "change", name_change(digest, entry));
    oc_json_set_text(object, "standing", oc_digest_label(digest, entry));
    oc_json_set_text(object, "note", entry->note);
    oc_json_set_text(object, "reason", entry->reason);
    oc_json_set_text(object, "link", entry->link);
    if (finding->claim.blames_eager)
        json_object_set_new(object, "blames_eager", json_true());
    if (oc_entry_is_present(entry)) {
        oc_json_set_text(object, "variants",
                         g_hash_table_lookup(digest->snapshot->variants, finding->id));
        add_repro(object, finding, digest->snapshot->run, table);
        add_demonstration(object, finding, digest->snapshot->run);
    } else {
        json_object_set_new(object, "absent", json_true());
    }
    drop_nulls(object);
    return object;
}

static json_t *describe_entries(const oc_digest *digest, line_table *table)
{
    json_t *list = json_array();
    for (guint i = 0; i < digest->entries->len; i++)
        json_array_append_new(list, describe_entry(digest, oc_digest_entry(digest, i), table));
    return list;
}

/* The worst finding of each. */
static json_t *list_causes(const GPtrArray *findings)
{
    json_t *ids = json_array();
    for (guint i = 0; i < findings->len; i += oc_findings_count_group(findings, i))
        json_array_append_new(ids, oc_json_text(((const oc_finding *)findings->pdata[i])->id));
    return ids;
}

static json_t *describe_counts(const void *item)
{
    const oc_op_counts *counts = item;
    return json_pack("{so so sI sI sI so}", "op", oc_json_text(counts->op), "family",
                     oc_json_text(counts->family), "cases", (json_int_t)counts->cases, "valid",
                     (json_int_t)counts->valid, "skipped", (json_int_t)counts->skipped, "refusal",
                     oc_json_text(counts->valid ? NULL : counts->refusal));
}

static json_t *describe_skip(const void *item)
{
    const oc_skip *skip = item;
    return json_pack("{so so so so sI so}", "op", oc_json_text(skip->op), "lane",
                     oc_json_text(skip->lane), "device", oc_json_text(skip->device), "reason",
                     oc_json_text(skip->reason), "count", (json_int_t)skip->count, "example",
                     oc_json_text(skip->example));
}

static json_t *describe_totals(const void *item)
{
    const oc_run_totals *run = item;
    return json_pack("{sI so so so sI sI sI sI}", "id", (json_int_t)run->id, "started",
                     oc_json_text(run->started), "state", oc_json_text(run->state), "torch_version",
                     oc_json_text(run->torch_version), "operators", (json_int_t)run->operators,
                     "cases", (json_int_t)run->cases, "valid", (json_int_t)run->valid, "findings",
                     (json_int_t)run->findings);
}

static json_t *describe_alert(const void *alert)
{
    return oc_json_text(((const oc_alert *)alert)->text);
}

static json_t *describe_each(const GPtrArray *items, json_t *(*describe)(const void *item))
{
    json_t *list = json_array();
    for (guint i = 0; i < items->len; i++)
        json_array_append_new(list, describe(items->pdata[i]));
    return list;
}

static json_t *describe_reach(const GArray *rows)
{
    json_t *files = json_object();
    for (guint i = 0; i < rows->len; i++) {
        const oc_function_reach *row = &g_array_index(rows, oc_function_reach, i);
        if (!json_object_get(files, row->file))
            json_object_set_new(files, row->file, json_array());
        json_array_append_new(json_object_get(files, row->file),
                              json_pack("[oiii]", oc_json_text(row->function), row->line,
                                        row->lines, row->reached_count));
    }
    return files;
}

json_t *oc_html_data(const oc_digest *digest)
{
    const oc_snapshot *snapshot = digest->snapshot;
    line_table table = {json_array(), json_object()};
    json_t *findings = describe_entries(digest, &table);
    json_decref(table.positions);

    /* As text, since JavaScript would round a large seed. */
    json_t *run = oc_json_run(snapshot->run);
    json_object_set_new(run, "seed", json_sprintf("%" G_GINT64_FORMAT, snapshot->run->seed));

    json_t *data = json_pack("{so so so sb}", "run", run, "findings", findings, "repro_lines",
                             table.lines, "has_reference", digest->has_reference);
    json_object_set_new(data, "causes", list_causes(digest->findings));
    oc_json_set_text(data, "headline", digest->headline);
    oc_json_set_text(data, "comparison", digest->comparison);
    oc_json_set_text(data, "rule_lane", OC_RULE_LANE);
    json_object_set_new(data, "alerts", describe_each(digest->alerts, describe_alert));
    json_object_set_new(data, "ops", describe_each(snapshot->op_counts, describe_counts));
    json_object_set_new(data, "skips", describe_each(snapshot->skips, describe_skip));
    json_object_set_new(data, "conformance", oc_conformance_page_data(snapshot));
    json_object_set_new(data, "reach", describe_reach(snapshot->reach));
    json_object_set_new(data, "runs", describe_each(digest->history, describe_totals));
    return data;
}
