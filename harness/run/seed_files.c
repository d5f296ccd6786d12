#include "harness/run/seed_files.h"

#include "cases/notation/case_file.h"
#include "harness/cli.h"

static char **paths;

const GOptionEntry oc_seeds_option[] = {
    {"seeds", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths,
     "Generate half the cases from the calls in this file; may be repeated", "FILE.cases"},
    {NULL}};

void oc_seed_files_restore(const json_t *described)
{
    if (paths || !described)
        return;
    paths = g_new0(char *, json_array_size(described) + 1);
    for (size_t i = 0; i < json_array_size(described); i++)
        paths[i] = g_strdup(json_string_value(json_array_get(described, i)));
}

bool oc_seed_files_read(GPtrArray **cases, GError **error)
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

json_t *oc_seed_files_describe(void)
{
    json_t *described = paths ? json_array() : NULL;
    for (char **path = paths; path && *path; path++) {
        g_autofree char *absolute = g_canonicalize_filename(*path, NULL);
        g_autofree char *text = g_utf8_make_valid(absolute, -1);
        json_array_append_new(described, json_string(text));
    }
    return described;
}
