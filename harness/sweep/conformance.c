#include "harness/sweep/conformance.h"

#include "cases/model/call.h"
#include "cases/notation/notation.h"

static void add(GArray *counts, oc_target target, const char *op, const char *dtype,
                oc_conformity conformity, const char *subject)
{
    oc_conformance_count count = {target.lane->name,
                                  oc_device_type(target.device),
                                  g_intern_string(op),
                                  dtype,
                                  conformity,
                                  g_intern_string(subject),
                                  1};
    g_array_append_val(counts, count);
}

static const char *column_of(const oc_catalog *catalog, const oc_case *c)
{
    return oc_dtype_describe(oc_case_column(catalog, c))->name;
}

GArray *oc_conformance_counts(const oc_catalog *catalog, const oc_case *c,
                              const oc_verdict *verdict)
{
    GArray *counts = g_array_new(false, false, sizeof(oc_conformance_count));
    bool fills_cell = verdict->notes->len > 0 && oc_case_fills_one_cell(catalog, c);
    for (guint i = 0; i < verdict->notes->len; i++) {
        const oc_note *note = &g_array_index(verdict->notes, oc_note, i);
        g_autofree char *line = g_strdup_printf("%d", note->line);
        if (note->line)
            add(counts, note->target, "", "", note->conformity, line);
        else if (fills_cell)
            add(counts, note->target, oc_case_op(c), column_of(catalog, c), note->conformity, "");
    }
    for (guint i = 0; i < verdict->findings->len; i++) {
        const oc_finding *finding = verdict->findings->pdata[i];
        oc_target target = {oc_finding_lane(finding), finding->device};
        g_autoptr(oc_case) own = oc_target_has_table(target) && finding->contract != OC_CONTRACT_OUT
                                     ? oc_case_parse(finding->case_text, NULL)
                                     : NULL;
        if (own)
            add(counts, target, finding->op, column_of(catalog, own), OC_FAILS, finding->id);
    }
    return counts;
}
