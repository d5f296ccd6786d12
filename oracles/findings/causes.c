#include "oracles/findings/causes.h"

#include "oracles/lanes/target.h"

#include <string.h>

char *oc_complaint_in(const char *error)
{
    GString *letters = g_string_new(NULL);
    for (int depth = 0; *error && *error != '\n'; error++) {
        depth += (*error == '[' || *error == '(') - (*error == ']' || *error == ')');
        if (depth <= 0 && g_ascii_isalpha(*error))
            g_string_append_c(letters, *error);
    }
    return g_string_free(letters, false);
}

/* NULL where no error tells one cause from another. A compiler's errors name generated code. */
static char *complaint_of(const oc_finding *finding)
{
    const oc_lane *lane = oc_finding_lane(finding);
    if (finding->kind == OC_KIND_ACCEPTS)
        return oc_complaint_in(finding->expected);
    return finding->kind == OC_KIND_REJECTS && !oc_lane_compiles(lane)
               ? oc_complaint_in(finding->observed)
               : NULL;
}

bool oc_finding_is_same_defect(const oc_finding *first, const oc_finding *simpler)
{
    g_autofree char *complaint = complaint_of(first), *new_complaint = complaint_of(simpler);
    return g_str_equal(first->id, simpler->id) && first->kind == simpler->kind &&
           simpler->contract <= first->contract &&
           g_strcmp0(first->dispatcher, simpler->dispatcher) == 0 &&
           g_strcmp0(first->source, simpler->source) == 0 &&
           g_strcmp0(complaint, new_complaint) == 0;
}

bool oc_findings_have_one_symptom(const oc_finding *a, const oc_finding *b)
{
    return g_str_equal(a->lane, b->lane) && g_str_equal(a->device, b->device) &&
           (a->kind == b->kind || (oc_finding_is_wrong_value(a) && oc_finding_is_wrong_value(b))) &&
           g_strcmp0(a->exception, b->exception) == 0 && g_strcmp0(a->source, b->source) == 0;
}

static gboolean round_number(const GMatchInfo *match, GString *result, void *data G_GNUC_UNUSED)
{
    static const double NOISE = 1e-4;
    g_autofree char *text = g_match_info_fetch(match, 0);
    double number = g_ascii_strtod(text, NULL);
    char rounded[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(
        result, g_ascii_formatd(rounded, sizeof rounded, "%.2g", ABS(number) < NOISE ? 0 : number));
    return false;
}

char *oc_finding_form(const oc_finding *finding)
{
    const char *source = finding->source ? finding->source : "";
    if (oc_finding_is_death(finding))
        return g_strdup("");
    if (finding->kind == OC_KIND_REJECTS) {
        char *complaint = complaint_of(finding);
        return complaint ? complaint : g_strndup(source, strcspn(source, ":"));
    }
    g_autoptr(GRegex) real = g_regex_new("-?\\d+(\\.\\d+(e.\\d+)?|e.\\d+)", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(real, finding->observed, -1, 0, 0, round_number, NULL, NULL);
}
