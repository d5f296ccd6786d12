#include "harness/run/selection.h"

#include "cases/base/globs.h"
#include "cases/model/call.h"
#include "cases/notation/case_file.h"
#include "harness/cli.h"

GPtrArray *oc_select_cases(char **files, const char *globs, GError **error)
{
    g_autoptr(GPtrArray) read = oc_case_list_new();
    for (char **file = files; *file; file++)
        if (!oc_case_file_read(*file, read, error))
            return NULL;
    g_autoptr(oc_globs) patterns = oc_globs_parse(globs);
    g_autoptr(GPtrArray) cases = oc_case_list_new();
    for (guint i = 0; i < read->len; i++)
        if (oc_globs_match(patterns, oc_case_op(((oc_listed_case *)read->pdata[i])->c)))
            g_ptr_array_add(cases, g_steal_pointer(&read->pdata[i]));
    if (oc_globs_first_unmatched(patterns)) {
        oc_fail(error, OC_ERROR_INPUT, "--ops '%s' matches no case",
                oc_globs_first_unmatched(patterns));
        return NULL;
    }
    if (cases->len == 0) {
        oc_fail(error, OC_ERROR_INPUT, "%s holds no case", files[0]);
        return NULL;
    }
    return g_steal_pointer(&cases);
}

GPtrArray *oc_select_ops(const oc_catalog *catalog, const oc_seeds *seeds, const char *globs,
                         GError **error)
{
    bool follows_seeds = seeds && !globs;
    g_autoptr(oc_globs) patterns = oc_globs_parse(globs || seeds ? globs : "aten.*");
    g_autoptr(GPtrArray) selected = g_ptr_array_new();
    const GPtrArray *ops = oc_catalog_ops(catalog);
    for (guint i = 0; i < ops->len; i++) {
        const char *name = ((const oc_op *)ops->pdata[i])->name;
        if (follows_seeds ? oc_seeds_call(seeds, name) : oc_globs_match(patterns, name))
            g_ptr_array_add(selected, ops->pdata[i]);
    }
    const char *unmatched = oc_globs_first_unmatched(patterns);
    if (!unmatched)
        return g_steal_pointer(&selected);
    g_autofree char *suggestion = oc_catalog_suggest(catalog, unmatched);
    oc_fail(error, OC_ERROR_INPUT, "--ops '%s' matches no operator%s", unmatched, suggestion);
    return NULL;
}

bool oc_seed_files_read(char **paths, GPtrArray **cases, GError **error)
{
    *cases = paths ? oc_case_list_new() : NULL;
    for (char **path = paths; path && *path; path++) {
        guint before = (*cases)->len;
        if (!oc_case_file_read(*path, *cases, error))
            return false;
        if ((*cases)->len == before)
            return oc_fail(error, OC_ERROR_INPUT, "--seeds %s holds no case", *path);
    }
    return true;
}

oc_seeds *oc_seed_files_fit(const GPtrArray *cases, const oc_catalog *catalog, GError **error)
{
    g_autoptr(oc_seeds) seeds = oc_seeds_new();
    guint left_out = 0;
    for (guint i = 0; i < cases->len; i++) {
        const oc_listed_case *listed = cases->pdata[i];
        g_autoptr(GError) misfit = NULL;
        if (oc_seeds_add(seeds, catalog, listed->c, &misfit))
            continue;
        oc_cli_message("%s: seed left out: %s", listed->origin, misfit->message);
        left_out++;
    }
    if (left_out < cases->len)
        return g_steal_pointer(&seeds);
    oc_fail(error, OC_ERROR_INPUT, "no seed fits this build; custom operators need --load");
    return NULL;
}
