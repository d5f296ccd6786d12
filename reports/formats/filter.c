#include "reports/formats/filter.h"

#include "cases/base/globs.h"
#include "oracles/lanes/target.h"

#include <string.h>

/* Empty text gives one empty name, so that it is refused like any unknown one. */
static char **split_names(const char *list)
{
    if (!list)
        return NULL;
    char **names = g_strsplit(*list ? list : " ", ",", -1);
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    return names;
}

static bool check_kind(const char *name, GError **error)
{
    if (oc_name_index(oc_kind_names, OC_KIND_COUNT, name) >= 0)
        return true;
    g_autoptr(GString) known = g_string_new(oc_kind_names[0]);
    for (int i = 1; i < OC_KIND_COUNT; i++)
        g_string_append_printf(known, ", %s", oc_kind_names[i]);
    return oc_fail(error, OC_ERROR_INPUT, "unknown kind '%s'; expected one of %s", name,
                   known->str);
}

static bool check_lanes(const oc_filter *filter, GError **error)
{
    g_autoptr(GArray) targets = oc_targets_parse(filter->lanes, NULL, error);
    g_autoptr(GArray) of_run = oc_targets_parse(filter->lanes_of_run, NULL, NULL);
    g_autoptr(GPtrArray) types = oc_targets_list_types(targets),
                         used = oc_targets_list_types(of_run);
    for (guint i = 0; i < types->len; i++)
        if (!oc_device_kind_of(types->pdata[i]).has_driver &&
            !g_ptr_array_find(used, types->pdata[i], NULL))
            return oc_fail(error, OC_ERROR_INPUT, "unknown device '%s'; the run used no such type",
                           (char *)types->pdata[i]);
    return targets != NULL;
}

static bool check_globs(const oc_globs *globs, GError **error)
{
    const char *unmatched = oc_globs_first_unmatched(globs);
    return !unmatched ||
           oc_fail(error, OC_ERROR_INPUT,
                   "--ops '%s' matches no operator of this run ('opconform ops' lists them)",
                   unmatched);
}

static bool is_listed(char **names, const char *name)
{
    return !names || g_strv_contains((const char *const *)names, name);
}

/* A finding names only the type of its device, so "fake@cuda:1" stands for "fake@cuda". */
static bool lane_is_listed(char **lanes, const oc_finding *finding)
{
    g_autofree char *on_device = g_strconcat(finding->lane, "@", finding->device, NULL);
    for (char **lane = lanes; lane && *lane; lane++) {
        size_t at = strcspn(*lane, "@"); /* a backend's lane has a colon too */
        g_autofree char *without_index = g_strndup(*lane, at + strcspn(*lane + at, ":"));
        if (g_str_equal(without_index, on_device))
            return true;
    }
    return is_listed(lanes, finding->lane);
}

bool oc_filter_findings(const oc_filter *filter, GPtrArray *findings, const GPtrArray *op_counts,
                        GError **error)
{
    g_auto(GStrv) kinds = split_names(filter->kinds);
    g_auto(GStrv) lanes = split_names(filter->lanes);
    for (char **kind = kinds; kind && *kind; kind++)
        if (!check_kind(*kind, error))
            return false;
    if (!check_lanes(filter, error))
        return false;

    /* An operator that ran without findings is a good answer, not a mistyped glob. */
    g_autoptr(oc_globs) globs = oc_globs_parse(filter->ops);
    for (guint i = 0; i < op_counts->len; i++)
        oc_globs_match(globs, ((const oc_op_counts *)op_counts->pdata[i])->op);
    for (guint i = findings->len; i-- > 0;) {
        const oc_finding *finding = findings->pdata[i];
        if (!oc_globs_match(globs, finding->op) ||
            !is_listed(kinds, oc_kind_names[finding->kind]) || !lane_is_listed(lanes, finding))
            g_ptr_array_remove_index(findings, i);
    }
    return check_globs(globs, error);
}

bool oc_filter_op_counts(const oc_filter *filter, GPtrArray *op_counts, GError **error)
{
    g_autoptr(oc_globs) globs = oc_globs_parse(filter->ops);
    for (guint i = op_counts->len; i-- > 0;)
        if (!oc_globs_match(globs, ((const oc_op_counts *)op_counts->pdata[i])->op))
            g_ptr_array_remove_index(op_counts, i);
    return check_globs(globs, error);
}

void oc_filter_impacts(oc_impacts impacts, GPtrArray *findings)
{
    for (guint i = findings->len; i-- > 0;)
        if (!oc_impacts_have(impacts, ((const oc_finding *)findings->pdata[i])->triage.impact))
            g_ptr_array_remove_index(findings, i);
}
