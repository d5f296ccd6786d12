#include "reports/formats/comparison.h"

#include "cases/model/call.h"
#include "cases/notation/notation.h"
#include "oracles/lanes/target.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

#include <stdlib.h>
#include <string.h>

static const char *const fate_names[OC_FATE_COUNT] = {"new", "fixed", "still there",
                                                      "not exercised"};

static char *spell(const json_t *value)
{
    if (!value || json_is_null(value))
        return g_strdup("unset");
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_SORT_KEYS);
    char *text = g_strdup(json_is_string(value) ? json_string_value(value) : dumped);
    free(dumped);
    return text;
}

static void list_differences(GPtrArray *lines, const char *name, json_t *older, json_t *newer)
{
    if (!json_is_object(older) && !json_is_object(newer)) {
        g_autofree char *before = spell(older), *after = spell(newer);
        if (!g_str_equal(before, after))
            g_ptr_array_add(lines, g_strdup_printf("%s: %s -> %s", name, before, after));
        return;
    }
    json_auto_t *both = json_object();
    json_object_update(both, older);
    json_object_update(both, newer);
    for (void *at = json_object_iter(both); at; at = json_object_iter_next(both, at)) {
        const char *key = json_object_iter_key(at);
        g_autofree char *path = name ? g_strconcat(name, ".", key, NULL) : g_strdup(key);
        list_differences(lines, path, json_object_get(older, key), json_object_get(newer, key));
    }
}

static json_t *circumstances_of(const oc_run *run)
{
    json_t *all = json_pack("{so so so sI}", "torch_version", oc_json_text(run->torch_version),
                            "torch_revision", oc_json_text(run->torch_revision), "host",
                            oc_json_text(run->host), "seed", (json_int_t)run->seed);
    json_object_update(all, run->settings);
    json_object_update(all, run->options);
    json_object_del(all, "seal");
    json_object_del(all, "vendor"); /* its digest is among the options */
    return all;
}

static bool has_lane(const oc_run *run, const oc_finding *finding)
{
    const char *listed = json_string_value(json_object_get(run->options, "lanes"));
    g_auto(GStrv) targets = g_strsplit(listed ? listed : "", ",", -1);
    /* Eager runs in every lane. */
    bool is_eager = g_str_equal(finding->lane, OC_LANE_EAGER->name);
    for (char **target = targets; *target; target++) {
        g_auto(GStrv) parts = g_strsplit(*target, "@", 2);
        if (g_strv_length(parts) == 2 && (is_eager || g_str_equal(parts[0], finding->lane)) &&
            g_str_equal(oc_device_type(parts[1]), finding->device))
            return true;
    }
    return false;
}

static int by_name(const void *name, const void *counts)
{
    return strcmp(name, (*(const oc_op_counts *const *)counts)->op);
}

/* The store lists operators in the order of their bytes. */
static bool has_cases(const GPtrArray *op_counts, const char *op)
{
    const oc_op_counts *const *found =
        op_counts->len ? bsearch(op, op_counts->pdata, op_counts->len, sizeof(void *), by_name)
                       : NULL;
    return found && (*found)->cases > 0;
}

/* A chain is counted under its last call. */
static bool has_op(const oc_snapshot *snapshot, const oc_finding *finding)
{
    g_autoptr(oc_case) c =
        oc_case_parse(finding->original ? finding->original : finding->case_text, NULL);
    return has_cases(snapshot->op_counts, finding->op) ||
           (c && has_cases(snapshot->op_counts, oc_case_op(c)));
}

static oc_compared judge_absent(const oc_snapshot *newer, const oc_finding *finding)
{
    oc_compared row = {finding, OC_FATE_NOT_EXERCISED};
    if (!has_lane(newer->run, finding))
        row.note = g_strdup("the newer run left out its lane");
    else if (!has_op(newer, finding))
        row.note = g_strdup("the newer run had no case of its operator");
    else
        row = (oc_compared){finding, row.fate, g_strdup("its stored case was not run again"), true};
    return row;
}

static void clear_row(void *row)
{
    g_free(((oc_compared *)row)->note);
}

oc_comparison *oc_comparison_new(const oc_snapshot *older, const oc_snapshot *newer)
{
    oc_comparison *comparison = g_new(oc_comparison, 1);
    *comparison = (oc_comparison){older, newer, g_array_new(false, false, sizeof(oc_compared)),
                                  g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(comparison->rows, clear_row);
    json_auto_t *before = circumstances_of(older->run), *after = circumstances_of(newer->run);
    list_differences(comparison->differences, NULL, before, after);

    for (guint i = 0; i < newer->findings->len; i++) {
        const oc_finding *finding = newer->findings->pdata[i];
        oc_compared row = {finding, OC_FATE_STILL_THERE};
        if (!g_hash_table_contains(older->variants, finding->id))
            row.fate = OC_FATE_NEW;
        if (row.fate == OC_FATE_NEW && !(has_lane(older->run, finding) && has_op(older, finding)))
            row.note = g_strdup("the older run did not exercise it");
        g_array_append_val(comparison->rows, row);
    }
    for (guint i = 0; i < older->findings->len; i++) {
        const oc_finding *finding = older->findings->pdata[i];
        if (g_hash_table_contains(newer->variants, finding->id))
            continue;
        oc_compared row = judge_absent(newer, finding);
        g_array_append_val(comparison->rows, row);
    }
    return comparison;
}

void oc_comparison_free(oc_comparison *comparison)
{
    if (!comparison)
        return;
    g_array_unref(comparison->rows);
    g_ptr_array_unref(comparison->differences);
    g_free(comparison);
}

int oc_comparison_count(const oc_comparison *comparison, oc_fate fate)
{
    int count = 0;
    for (guint i = 0; i < comparison->rows->len; i++)
        count += g_array_index(comparison->rows, oc_compared, i).fate == fate;
    return count;
}

static void print_line(FILE *stream, char *line)
{
    oc_terminal_print_text(stream, line);
    fputc('\n', stream);
    g_free(line);
}

static void print_section(FILE *stream, const oc_comparison *comparison, oc_fate fate)
{
    g_autofree char *heading =
        g_strdup_printf("%s: %d", fate_names[fate], oc_comparison_count(comparison, fate));
    oc_terminal_print_styled(stream, OC_STYLE_STRONG, heading);
    fputc('\n', stream);
    for (guint i = 0; i < comparison->rows->len; i++) {
        const oc_compared *row = &g_array_index(comparison->rows, oc_compared, i);
        const oc_finding *f = row->finding;
        if (row->fate == fate)
            print_line(stream,
                       g_strdup_printf("  %s  %s  %s  %s@%s%s%s", f->id, oc_kind_names[f->kind],
                                       f->op, f->lane, f->device, row->note ? "  - " : "",
                                       row->note ? row->note : ""));
    }
}

void oc_comparison_print(FILE *stream, const oc_comparison *comparison)
{
    const GPtrArray *differences = comparison->differences;
    fputs(differences->len ? "The runs differ in:\n" : "The runs have the same settings.\n",
          stream);
    for (guint i = 0; i < differences->len; i++)
        print_line(stream, g_strconcat("  ", differences->pdata[i], NULL));
    fputc('\n', stream);
    for (oc_fate fate = 0; fate < OC_FATE_COUNT; fate++)
        print_section(stream, comparison, fate);
}

void oc_comparison_print_json(FILE *stream, const oc_comparison *comparison)
{
    for (guint i = 0; i < comparison->rows->len; i++) {
        const oc_compared *row = &g_array_index(comparison->rows, oc_compared, i);
        json_t *object = oc_json_finding(row->finding);
        json_object_set_new(object, "change", json_string(fate_names[row->fate]));
        json_object_set_new(object, "note", oc_json_text(row->note));
        oc_json_print_line(stream, object);
    }
}
