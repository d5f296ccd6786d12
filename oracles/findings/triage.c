#include "oracles/findings/triage.h"

#include "oracles/findings/finding.h"

const char *const oc_impact_names[OC_IMPACT_COUNT] = {"untriaged", "wrong_result", "crash", "error",
                                                      "recompile", "lost_check",   "latent"};

bool oc_triage_is_done(const oc_triage *triage)
{
    return triage->impact != OC_IMPACT_UNTRIAGED || triage->note;
}

static int rank_of(oc_impact impact)
{
    return impact == OC_IMPACT_UNTRIAGED ? 2 * OC_IMPACT_LATENT - 1 : 2 * (int)impact;
}

int oc_triage_compare(const oc_triage *a, const oc_triage *b)
{
    if (a->impact != b->impact)
        return rank_of(a->impact) - rank_of(b->impact);
    return (a->oddity > b->oddity) - (a->oddity < b->oddity);
}

bool oc_impacts_parse(const char *list, oc_impacts *impacts, GError **error)
{
    *impacts = list ? 0 : OC_EVERY_IMPACT;
    g_auto(GStrv) names = list ? g_strsplit(*list ? list : " ", ",", -1) : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *word = g_strdelimit(g_ascii_strdown(g_strstrip(*name), -1), "- ", '_');
        int impact = oc_name_index(oc_impact_names, OC_IMPACT_COUNT, word);
        if (impact < 0)
            return oc_fail(error, OC_ERROR_INPUT,
                           "unknown impact '%s'; expected wrong_result, crash, error, recompile, "
                           "lost_check, latent or untriaged",
                           *name);
        *impacts |= 1U << impact;
    }
    return true;
}

bool oc_impacts_have(oc_impacts impacts, oc_impact impact)
{
    return impacts & 1U << impact;
}
