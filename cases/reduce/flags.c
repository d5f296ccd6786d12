#include "cases/reduce/draft.h"

void oc_steps_flags(oc_drafting *d)
{
    g_auto(GStrv) flags = oc_case_list_flags(d->c);
    guint count = g_strv_length(flags);
    oc_case *draft = count > 1 ? oc_draft_begin(d, OC_QUIET, "no flag is set") : NULL;
    if (draft) {
        draft->flags = NULL;
        oc_draft_submit(d, draft);
    }
    for (guint dropped = 0; dropped < count; dropped++) {
        if (!(draft = oc_draft_begin(d, OC_TELLING, "%s is left out", flags[dropped])))
            continue;
        draft->flags = NULL;
        for (guint i = 0; i < count; i++)
            if (i != dropped)
                oc_case_add_flag(draft, flags[i]);
        oc_draft_submit(d, draft);
    }
}
