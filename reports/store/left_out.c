#include "reports/store/left_out.h"

GPtrArray *oc_left_out_load(const char *path, int64_t run, bool all, GError **error)
{
    if (all)
        return oc_finding_list_new();
    g_autoptr(oc_store) store = oc_store_open(path, OC_STORE_EXISTING, error);
    GPtrArray *findings = store ? oc_store_findings(store, run, true, error) : NULL;
    for (guint i = findings ? findings->len : 0; i-- > 0;)
        if (((const oc_finding *)findings->pdata[i])->contract != OC_CONTRACT_OUT)
            g_ptr_array_remove_index(findings, i);
    return findings;
}

char *oc_counts_print(const guint *counts, const char *const *names, int count)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        if (counts[i])
            g_string_append_printf(text, "%s%u %s", text->len ? ", " : "", counts[i], names[i]);
    return g_string_free(text, false);
}

char *oc_left_out_print(const GPtrArray *findings)
{
    if (findings->len == 0)
        return NULL;
    guint by_kind[OC_KIND_COUNT] = {0};
    for (guint i = 0; i < findings->len; i++)
        by_kind[((const oc_finding *)findings->pdata[i])->kind]++;
    g_autofree char *kinds = oc_counts_print(by_kind, oc_kind_names, OC_KIND_COUNT);
    return g_strdup_printf("%u out of contract (%s); --all shows %s", findings->len, kinds,
                           findings->len == 1 ? "it" : "them");
}
