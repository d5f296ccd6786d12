#include "oracles/findings/causes.h"

#include "oracles/lanes/target.h"

#include <string.h>

/* The letters of an error's first line: its numbers are the sizes of one case. */
static char *complaint_in(const char *error)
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
        return complaint_in(finding->expected);
    return finding->kind == OC_KIND_REJECTS && !oc_lane_compiles(lane)
               ? complaint_in(finding->observed)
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

/* "aten.add" for aten.add_.Scalar, aten.add.out and aten._foreach_add.List. */
static char *stem_of(const char *op)
{
    g_auto(GStrv) parts = g_strsplit(op, ".", 3);
    if (g_strv_length(parts) < 2)
        return g_strdup(op);
    char *name = parts[1] + (g_str_has_prefix(parts[1], "_foreach_") ? strlen("_foreach_") : 0);
    if (g_str_has_suffix(name, "_") && !g_str_has_suffix(name, "__"))
        name[strlen(name) - 1] = '\0';
    if (g_str_has_suffix(name, "_copy"))
        name[strlen(name) - strlen("_copy")] = '\0';
    return g_strconcat(parts[0], ".", name, NULL);
}

static guint root_of(const guint *parents, guint member)
{
    while (parents[member] != member)
        member = parents[member];
    return member;
}

/* Takes over `key`. The earliest member of a group is its root. */
static void join(GHashTable *first_with, guint *parents, guint member, char *key)
{
    const guint *other = g_hash_table_lookup(first_with, key);
    guint a = root_of(parents, member), b = other ? root_of(parents, (guint)(other - parents)) : a;
    parents[a] = parents[b] = MIN(a, b);
    g_hash_table_replace(first_with, key, &parents[member]);
}

/* Moves each finding up behind its root, and names that as its cause. */
static void gather_groups(GPtrArray *findings, guint *parents)
{
    guint count = findings->len;
    g_autofree oc_finding **listed = g_memdup2(findings->pdata, count * sizeof(oc_finding *));
    g_autofree guint *sizes = g_new0(guint, count), *next_place = g_new(guint, count);
    for (guint i = 0; i < count; i++) {
        parents[i] = parents[parents[i]];
        sizes[parents[i]]++;
    }
    for (guint i = 0, taken = 0; i < count; taken += sizes[i++]) {
        next_place[i] = taken;
        findings->pdata[next_place[parents[i]]++] = listed[i];
        g_free(listed[i]->cause);
        listed[i]->cause = g_strdup(listed[parents[i]]->id);
    }
}

void oc_findings_group(GPtrArray *findings)
{
    guint count = findings->len;
    g_autoptr(GHashTable) first_with = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree guint *parents = g_new(guint, count);
    for (guint i = 0; i < count; i++) {
        const oc_finding *finding = findings->pdata[i];
        const char *kind = oc_kind_names[finding->kind];
        g_autofree char *stem = stem_of(finding->op);
        parents[i] = i;
        join(first_with, parents, i, g_strjoin("|", kind, stem, NULL));
        if (!finding->source)
            continue;
        /* Every error of a C++ kernel comes through the same few lines of Python. */
        g_autofree char *complaint = finding->kind == OC_KIND_REJECTS
                                         ? complaint_in(finding->observed)
                                         : complaint_of(finding);
        join(first_with, parents, i, g_strjoin("|", kind, finding->source, complaint, NULL));
    }
    gather_groups(findings, parents);
}
