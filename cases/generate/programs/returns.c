#include "cases/generate/programs/builder.h"

enum { MOST_OUTPUTS = 5 };

static bool is_named(const GPtrArray *names, const char *name)
{
    for (guint i = 0; i < names->len; i++)
        if (g_str_equal(((const oc_value *)names->pdata[i])->text, name))
            return true;
    return false;
}

bool oc_builder_finish(oc_builder *b)
{
    oc_case *c = b->c;
    c->returns = oc_value_list(c->arena, MOST_OUTPUTS);
    int count = 0;
    for (guint i = b->pool->len; i-- > 0 && count < MOST_OUTPUTS;) {
        const oc_live *value = b->pool->pdata[i];
        if ((value->call && !value->is_read) || oc_rng_percent(b->rng, 8) || (i == 0 && count == 0))
            c->returns->items[count++] = oc_value_copy(c->arena, value->spelling);
    }
    c->returns->count = count;
    g_autoptr(GPtrArray) names = oc_case_collect(c, OC_VALUE_NAME);
    for (int s = 0; s < c->count; s++) {
        const oc_tensor *input = c->statements[s].value->tensor;
        if (input && input->base && is_named(names, c->statements[s].name))
            g_ptr_array_add(names, oc_value_text(c->arena, OC_VALUE_NAME, input->base));
    }
    int kept = 0;
    for (int s = 0; s < c->count; s++)
        if (!c->statements[s].value->tensor || is_named(names, c->statements[s].name))
            c->statements[kept++] = c->statements[s];
    c->count = kept;
    return count > 0;
}
