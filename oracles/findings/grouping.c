/* Each finding has several keys, and two that share a key share a cause. */
#include "oracles/findings/grouping.h"

#include "cases/notation/notation.h"
#include "cases/reduce/steps.h"
#include "oracles/findings/causes.h"
#include "oracles/findings/feedback.h"
#include "oracles/lanes/respelling.h"

#include <math.h>
#include <string.h>

/* Words that tell the overloads, forms and wrappers of one kernel apart. */
static bool is_noise(const char *word)
{
    static const char *const noise[] = {"",           "foreach", "copy",    "native",   "legit",
                                        "functional", "no",      "with",    "training", "update",
                                        "impl",       "linalg",  "special", "ex",       "interface",
                                        "nd",         "forward", NULL};
    return g_strv_contains(noise, word);
}

/* "aten.add" for aten.add_.Scalar, aten.add.out and aten._foreach_add.List. */
static char *stem_of(const char *op)
{
    g_auto(GStrv) parts = g_strsplit(op, ".", 3);
    if (g_strv_length(parts) < 2 || g_str_has_prefix(parts[1], "__"))
        return g_strdup(op);
    g_auto(GStrv) words = g_strsplit(parts[1], "_", -1);
    GString *stem = g_string_new(parts[0]);
    for (char **word = words; *word; word++)
        if (!is_noise(*word))
            g_string_append_printf(stem, ".%s", *word);
    if (stem->len == strlen(parts[0]))
        g_string_append_printf(stem, ".%s", parts[1]);
    /* Such twins are written as one. */
    static const char *const twins[][2] = {{"min", "max"},
                                           {".nanmedian", ".median"},
                                           {".nanquantile", ".quantile"},
                                           {"fft2", "fftn"},
                                           {"xlog1py", "xlogy"},
                                           {"bicubic2d.aa", "bilinear2d.aa"},
                                           {"lanczos2d.aa", "bilinear2d.aa"}};
    for (size_t i = 0; i < G_N_ELEMENTS(twins); i++)
        g_string_replace(stem, twins[i][0], twins[i][1], 0);
    return g_string_free(stem, false);
}

static bool is_eagers(const oc_finding *finding)
{
    const oc_lane *lane = oc_finding_lane(finding);
    return lane == OC_LANE_EAGER || finding->claim.blames_eager ||
           (lane && oc_lane_doubts_eager(lane));
}

static bool is_error(const oc_finding *finding)
{
    return finding->kind == OC_KIND_REJECTS || finding->kind == OC_KIND_ACCEPTS;
}

static char *describe_error(const oc_finding *finding)
{
    const oc_claim *claim = &finding->claim;
    bool is_of_eager = finding->kind == OC_KIND_ACCEPTS;
    const char *error = is_of_eager ? claim->expected : claim->observed;
    /* Python names the function whose signature does not fit. */
    g_autoptr(GRegex) called = g_regex_new("\\w+\\(\\)", G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(called,
                                                    error         ? error
                                                    : is_of_eager ? finding->expected
                                                                  : finding->observed,
                                                    -1, 0, "", 0, NULL);
    return oc_complaint_in(bare);
}

static int bytes_of(const char *name)
{
    oc_dtype dtype;
    return name && oc_dtype_from_name(name, &dtype) ? oc_dtype_describe(dtype)->bytes : 0;
}

static bool is_finite(const char *answer)
{
    return !answer || (!strstr(answer, "nan") && !strstr(answer, "inf"));
}

/* The form of the difference, without what belongs to one case. */
static char *describe_difference(const oc_finding *finding)
{
    const oc_claim *claim = &finding->claim;
    if (is_error(finding))
        return describe_error(finding);
    if (finding->kind == OC_KIND_DTYPE)
        return g_strdup(bytes_of(claim->observed) < bytes_of(claim->expected) ? "narrow" : "wide");
    if (claim->respelling)
        return g_strdup(strstr(claim->respelling, "negated")      ? "negated"
                        : strstr(claim->respelling, "conjugated") ? "conjugated"
                                                                  : "");
    if (finding->kind == OC_KIND_VALUE && claim->expected && strchr(claim->expected, 'j'))
        return g_strdup("complex");
    bool is_usual = finding->kind != OC_KIND_VALUE ||
                    (is_finite(claim->expected) && is_finite(claim->observed));
    return g_strdup(is_usual ? "" : "not finite");
}

/* What two findings must have in common before their operators or their code count. */
static char *symptom_of(const oc_finding *finding)
{
    g_autofree char *difference = describe_difference(finding);
    oc_kind kind = oc_finding_general_kind(finding);
    oc_family family = oc_respelling_family(finding->claim.respelling);
    /* A kernel that misreads a layout or its out= may give wrong values or sizes, or crash. */
    bool is_misread =
        (family == OC_FAMILY_LAYOUT || family == OC_FAMILY_FORM) && !is_error(finding);
    /* The formulas of an operator's derivatives are written from one idea of it. */
    family = MIN(family, OC_FAMILY_BACKWARD);
    return g_strjoin("|", finding->device, is_eagers(finding) ? "eager" : "traced",
                     is_misread ? "" : oc_kind_names[kind], oc_family_name(family), difference,
                     NULL);
}

static const char SCATTER[] = "scatter into a part";

/* A call that any other of its kind could stand for is no part of a program's defect. */
static char *role_in_program(const char *op)
{
    static const char *const views[] = {
        "aten.t",      "aten.transpose", "aten.permute", "aten.slice",    "aten.select",
        "aten.narrow", "aten.view",      "aten.reshape", "aten.squeeze",  "aten.unsqueeze",
        "aten.expand", "aten.full",      "aten.alias",   "aten.diagonal", "aten.split",
        "aten.mul",    "aten.div",       "aten.clone",   "aten.zero",     "aten.fill",
        NULL};
    g_autofree char *stem = stem_of(op);
    if (oc_is_plain_call(op) || g_strv_contains(views, stem))
        return NULL;
    if (g_str_equal(stem, "aten.bmm"))
        return g_strdup("aten.matmul");
    bool is_scatter = strstr(op, "_scatter.") || strstr(op, ".index_put.");
    return is_scatter ? g_strdup(SCATTER) : g_steal_pointer(&stem);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

typedef struct {
    const oc_finding *finding;
    char *symptom;
    GPtrArray *subjects; /* sorted stems: the operator, or the calls that a program needs */
    char *subject;       /* those in one text */
} member;

/* Which calls a program has does not matter to a kernel that overwrites what it reads, nor to the
 * tracing of inputs that alias. NULL for another program. */
static const char *describe_storage(const oc_finding *finding, const oc_case *c)
{
    if (c && !oc_lane_has(oc_finding_lane(finding), OC_LANE_BUILDS_KERNELS))
        return strstr(finding->case_text, "base=") ? "inputs that alias" : NULL;
    bool is_of_fusion = c && finding->kind == OC_KIND_VALUE &&
                        !strstr(finding->case_text, "_scatter.") &&
                        !strstr(finding->case_text, "as_strided");
    const oc_value *write = is_of_fusion ? oc_find_feedback(c) : NULL;
    return !write ? NULL : strstr(write->text, "_foreach_") ? "feedback in a list" : "feedback";
}

static member describe_member(const oc_finding *finding)
{
    member m = {finding, symptom_of(finding), g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(oc_case) c =
        oc_finding_is_of_program(finding) ? oc_case_parse(finding->case_text, NULL) : NULL;
    const char *storage = describe_storage(finding, c);
    if (storage)
        g_ptr_array_add(m.subjects, g_strdup(storage));
    g_autoptr(GPtrArray) calls = c && !storage ? oc_case_collect(c, OC_VALUE_CALL) : NULL;
    for (guint i = 0; calls && i < calls->len; i++) {
        g_autofree char *role = role_in_program(((const oc_value *)calls->pdata[i])->text);
        if (role && !g_ptr_array_find_with_equal_func(m.subjects, role, g_str_equal, NULL))
            g_ptr_array_add(m.subjects, g_steal_pointer(&role));
    }
    /* A compiler makes a scatter of a write into a slice. */
    bool scatters = c && oc_lane_has(oc_finding_lane(finding), OC_LANE_BUILDS_KERNELS) &&
                    oc_is_named_in_place(finding->op) && strstr(finding->case_text, "aten.slice.");
    if (m.subjects->len == 0)
        g_ptr_array_add(m.subjects, scatters ? g_strdup(SCATTER) : stem_of(finding->op));
    g_ptr_array_sort(m.subjects, compare_texts);
    GString *subject = g_string_new(NULL);
    for (guint i = 0; i < m.subjects->len; i++)
        g_string_append_printf(subject, "%s ", (char *)m.subjects->pdata[i]);
    /* The checks for one, two and three dims are written as a set. */
    if (is_error(finding) && !is_eagers(finding))
        g_strdelimit(subject->str, "123", 'N');
    m.subject = g_string_free(subject, false);
    return m;
}

static void clear_member(void *item)
{
    member *m = item;
    g_free(m->symptom);
    g_free(m->subject);
    g_ptr_array_unref(m->subjects);
}

typedef struct {
    GHashTable *first_with; /* from a key to a place in `parents` */
    guint *parents;         /* the earliest member of a group is its root */
} groups;

static guint root_of(const guint *parents, guint index)
{
    while (parents[index] != index)
        index = parents[index];
    return index;
}

/* Joins a group that has the key, if there is one. */
static bool follow(const groups *g, guint index, const char *key)
{
    const guint *other = g_hash_table_lookup(g->first_with, key);
    if (!other)
        return false;
    guint a = root_of(g->parents, index), b = root_of(g->parents, (guint)(other - g->parents));
    g->parents[a] = g->parents[b] = MIN(a, b);
    return true;
}

/* Takes over `key`. */
static void join(const groups *g, guint index, char *key)
{
    follow(g, index, key);
    g_hash_table_replace(g->first_with, key, &g->parents[index]);
}

#define KEY(...) g_strjoin("|", __VA_ARGS__, NULL)

/* The same digits on both sides come from the same code. Inputs are multiples of 1/64. */
static bool is_telling(const char *answer)
{
    char *end = NULL;
    double number = answer ? g_ascii_strtod(answer, &end) : 0;
    return end && !*end && isfinite(number) && fabs(number * 64 - round(number * 64)) > 1e-3;
}

static bool is_of_resizing(const oc_finding *finding)
{
    return finding->triage.site && strstr(finding->triage.site, "resize") &&
           !strstr(finding->op, "resize");
}

/* An operator's meta function and its decomposition are patched apart. */
static const char *code_of(const oc_finding *finding)
{
    const char *site = finding->triage.site;
    return !site ? "unknown" : strstr(site, "_meta_registrations") ? "meta" : "other";
}

/* Joins a single group of this operator and symptom, and so never bridges two. */
static bool follow_operator(const groups *g, guint index, const member *m, const char *subject)
{
    static const char *const codes[] = {"other", "meta", "unknown"};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++) {
        g_autofree char *key = KEY("operator", m->symptom, subject, codes[i]);
        if (follow(g, index, key))
            return true;
    }
    return false;
}

static void join_by_own_keys(const groups *g, guint index, const member *m)
{
    const oc_finding *finding = m->finding;
    const char *site = finding->triage.site, *source = finding->source;
    join(g, index, KEY("operator", m->symptom, m->subject, code_of(finding)));
    if (site)
        join(g, index, KEY("site", m->symptom, site));
    /* Every error of a C++ kernel comes through the same few lines of Python. */
    else if (source && !strstr(source, "fake_tensor.py") && !is_eagers(finding))
        join(g, index, KEY("site", m->symptom, source));
    /* One mistake may spoil the values of one result and the size of another. */
    if (site && !is_error(finding) && finding->kind != OC_KIND_DTYPE)
        join(g, index, KEY("case", finding->device, site, finding->case_text));
    /* An out= that is left as it was has the wrong size, or else the wrong values. */
    if (site && strstr(finding->case_text, " out=") &&
        (oc_finding_is_wrong_value(finding) || finding->kind == OC_KIND_SIZE))
        join(g, index, KEY("out", finding->device, site));
    /* The words of one operator's error at one line may depend on the dtype or the lane. */
    if (site && finding->kind == OC_KIND_REJECTS && strchr(site, ':'))
        join(g, index, KEY("line", finding->device, site, m->subject));
    /* Export asserts something of its own symbols from whichever line first asks about one. */
    if (oc_lane_has(oc_finding_lane(finding), OC_LANE_EXPORTS) &&
        finding->kind == OC_KIND_REJECTS &&
        g_regex_match_simple("^AssertionError: .*\\b[su]\\d+\\b", finding->observed, G_REGEX_RAW,
                             0)) {
        g_autofree char *complaint = oc_complaint_in(finding->observed);
        join(g, index, KEY("symbol", finding->device, complaint));
    }
    /* Users meet them as one. */
    const oc_triage *triage = &finding->triage;
    if (triage->impact != OC_IMPACT_LATENT && triage->public_name && triage->right && triage->wrong)
        join(g, index, KEY("answers", triage->public_name, triage->right, triage->wrong));
    if (finding->kind == OC_KIND_VALUE && is_telling(finding->claim.observed) &&
        finding->claim.expected)
        join(g, index, KEY("digits", m->symptom, finding->claim.expected, finding->claim.observed));
}

/* Whether the defect of another finding shows inside this one. */
static void join_by_parts(const groups *g, guint index, const member *m)
{
    g_auto(GStrv) kernels = g_strsplit(
        m->finding->triage.kernels && is_eagers(m->finding) ? m->finding->triage.kernels : "", " ",
        -1);
    guint programs = m->subjects->len > 1 ? m->subjects->len : 0;
    for (guint i = 0; i < programs + g_strv_length(kernels); i++) {
        g_autofree char *part =
            i < programs ? g_strdup(m->subjects->pdata[i]) : stem_of(kernels[i - programs]);
        g_autofree char *subject = g_strconcat(part, " ", NULL);
        if (!g_str_equal(subject, m->subject) && follow_operator(g, index, m, subject))
            return;
    }
}

/* An out= form has the wrong strides of its functional form, or else those of a resize. */
static void join_resized(const groups *g, guint index, const member *m)
{
    if (!follow_operator(g, index, m, m->subject))
        join(g, index, KEY("site", m->symptom, m->finding->triage.site));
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
    groups g = {first_with, parents};
    g_autoptr(GArray) members = g_array_sized_new(false, false, sizeof(member), count);
    g_array_set_clear_func(members, clear_member);
    for (guint i = 0; i < count; i++) {
        member m = describe_member(findings->pdata[i]);
        g_array_append_val(members, m);
        parents[i] = i;
        if (!is_of_resizing(m.finding))
            join_by_own_keys(&g, i, &m);
    }
    for (guint i = 0; i < count; i++) {
        const member *m = &g_array_index(members, member, i);
        if (!m->finding->triage.site)
            follow_operator(&g, i, m, m->subject);
        (is_of_resizing(m->finding) ? join_resized : join_by_parts)(&g, i, m);
    }
    gather_groups(findings, parents);
}

guint oc_findings_count_group(const GPtrArray *findings, guint first)
{
    const char *cause = ((const oc_finding *)findings->pdata[first])->cause;
    guint end = first + 1;
    while (cause && end < findings->len &&
           g_strcmp0(((const oc_finding *)findings->pdata[end])->cause, cause) == 0)
        end++;
    return end - first;
}

void oc_findings_count_causes(const GPtrArray *findings, guint counts[OC_IMPACT_COUNT])
{
    for (guint i = 0; i < findings->len; i += oc_findings_count_group(findings, i))
        counts[((const oc_finding *)findings->pdata[i])->triage.impact]++;
}
