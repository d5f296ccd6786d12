#include "oracles/findings/finding.h"

#include "oracles/lanes/respelling.h"

#include <string.h>

#define ID_PREFIX "oc-"

enum { ID_DIGITS = 10 };

const char *const oc_kind_names[OC_KIND_COUNT] = {
    [OC_KIND_VALUE] = "value",
    [OC_KIND_OVERRUN] = "overrun",
    [OC_KIND_UNINITIALIZED] = "uninitialized",
    [OC_KIND_GUARD_MISSING] = "guard_missing",
    [OC_KIND_ALIAS] = "alias",
    [OC_KIND_MUTATION] = "mutation",
    [OC_KIND_SIZE] = "size",
    [OC_KIND_DTYPE] = "dtype",
    [OC_KIND_STRUCTURE] = "structure",
    [OC_KIND_BUFFER_SIZE] = "buffer_size",
    [OC_KIND_STRIDE] = "stride",
    [OC_KIND_OFFSET] = "offset",
    [OC_KIND_CRASH] = "crash",
    [OC_KIND_HANG] = "hang",
    [OC_KIND_REJECTS] = "rejects",
    [OC_KIND_DATA_DEPENDENT] = "data_dependent",
    [OC_KIND_GUARD_LEAK] = "guard_leak",
    [OC_KIND_PATH] = "path",
    [OC_KIND_ACCEPTS] = "accepts",
};
const char *const oc_status_names[OC_STATUS_COUNT] = {"confirmed", "predicted", "flaky"};
const char *const oc_contract_names[OC_CONTRACT_COUNT] = {"in", "unknown", "out"};

int oc_name_index(const char *const *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return -1;
}

#define AT(field) offsetof(oc_finding, field)
static const size_t text_fields[] = {
    /* The defect and its claim */
    AT(id), AT(op), AT(lane), AT(device), AT(exception), AT(claim.expected), AT(claim.observed),
    AT(claim.place), AT(claim.subject), AT(claim.respelling), AT(at_fault),
    /* The sample */
    AT(variant), AT(case_text), AT(expected), AT(observed), AT(dispatcher), AT(detail), AT(source),
    AT(witness), AT(original), AT(matters), AT(stage), AT(stages), AT(answered_by), AT(cause),
    /* Its triage */
    AT(triage.public_name), AT(triage.note), AT(triage.site), AT(triage.kernels), AT(triage.demo),
    AT(triage.right), AT(triage.wrong), AT(triage.picture), AT(first_bad), AT(last_good)};

oc_finding *oc_finding_copy(const oc_finding *source)
{
    oc_finding *copy = g_new(oc_finding, 1);
    *copy = *source;
    for (size_t i = 0; i < G_N_ELEMENTS(text_fields); i++) {
        char **field = G_STRUCT_MEMBER_P(copy, text_fields[i]);
        *field = g_strdup(*field);
    }
    return copy;
}

void oc_finding_free(oc_finding *finding)
{
    if (!finding)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(text_fields); i++)
        g_free(G_STRUCT_MEMBER(char *, finding, text_fields[i]));
    g_free(finding);
}

GPtrArray *oc_finding_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)oc_finding_free);
}

oc_finding *oc_findings_add(GPtrArray *findings, int output, oc_claim claim)
{
    oc_finding *finding = g_new0(oc_finding, 1);
    finding->claim = claim;
    finding->kind = oc_checks[claim.check].kind;
    finding->output = output;
    oc_finding_reword(finding);
    finding->contract = OC_CONTRACT_UNKNOWN;
    finding->hits = 1;
    g_ptr_array_add(findings, finding);
    return finding;
}

void oc_finding_reword(oc_finding *finding)
{
    g_free(finding->expected);
    g_free(finding->observed);
    finding->expected = oc_claim_print(&finding->claim, false);
    finding->observed = oc_claim_print(&finding->claim, true);
}

void oc_finding_blame_eager(oc_finding *finding)
{
    char *eagers = finding->claim.expected;
    finding->claim.expected = finding->claim.observed;
    finding->claim.observed = eagers;
    finding->claim.blames_eager = true;
    oc_finding_reword(finding);
}

void oc_finding_add_detail(oc_finding *finding, const char *sentence)
{
    g_autofree char *earlier = finding->detail;
    finding->detail = earlier ? g_strconcat(earlier, " ", sentence, NULL) : g_strdup(sentence);
}

oc_finding *oc_findings_find(const GPtrArray *findings, const char *id)
{
    for (guint i = 0; i < findings->len; i++) {
        oc_finding *finding = findings->pdata[i];
        if (g_str_equal(finding->id, id))
            return finding;
    }
    return NULL;
}

oc_kind oc_finding_general_kind(const oc_finding *finding)
{
    return finding->kind == OC_KIND_BUFFER_SIZE ? OC_KIND_SIZE : finding->kind;
}

bool oc_finding_is_wrong_value(const oc_finding *finding)
{
    return finding->kind == OC_KIND_VALUE || finding->kind == OC_KIND_MUTATION;
}

bool oc_finding_is_death(const oc_finding *finding)
{
    return finding->kind == OC_KIND_CRASH || finding->kind == OC_KIND_HANG;
}

const oc_lane *oc_finding_lane(const oc_finding *finding)
{
    return oc_lane_find(finding->lane);
}

/* `calls` is empty for the id of a single call that is not respelled. */
static char *make_id(const oc_finding *finding, const char *calls)
{
    oc_kind kind = oc_finding_general_kind(finding);
    g_autofree char *key = g_strdup_printf("%s|%s|%s|%s|%d|%s%s", finding->op, oc_kind_names[kind],
                                           finding->lane, finding->device, finding->output,
                                           finding->exception ? finding->exception : "", calls);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strdup_printf(ID_PREFIX "%.*s", ID_DIGITS, digest);
}

void oc_finding_identify(oc_finding *finding)
{
    g_free(finding->id);
    oc_family family = oc_respelling_family(finding->claim.respelling);
    g_autofree char *suffix = g_strconcat(family ? "|" : "", oc_family_name(family), NULL);
    finding->id = make_id(finding, suffix);
}

void oc_finding_identify_program(oc_finding *finding, const oc_case *reduced)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(reduced, OC_VALUE_CALL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i + 1 < calls->len; i++) {
        const char *op = ((const oc_value *)calls->pdata[i])->text;
        g_string_append_printf(names, "|%.*s", (int)(strrchr(op, '.') - op), op);
    }
    g_free(finding->id);
    finding->id = make_id(finding, names->str);
}

bool oc_finding_is_of_program(const oc_finding *finding)
{
    g_autofree char *id = make_id(finding, "");
    return oc_lane_compiles(oc_finding_lane(finding)) && !g_str_equal(id, finding->id);
}

oc_finding *oc_findings_claim(GPtrArray *findings, const oc_finding *stored)
{
    g_autofree char *id = make_id(stored, "");
    oc_finding *found = oc_findings_find(findings, stored->id);
    if (found || !oc_finding_is_of_program(stored) || !(found = oc_findings_find(findings, id)))
        return found;
    g_free(found->id);
    found->id = g_strdup(stored->id);
    return found;
}

bool oc_is_finding_id(const char *text)
{
    return g_str_has_prefix(text, ID_PREFIX);
}

int oc_finding_compare(const oc_finding *a, const oc_finding *b)
{
    int by_impact = oc_triage_compare(&a->triage, &b->triage);
    if (by_impact)
        return by_impact;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    int by_op = strcmp(a->op, b->op);
    return by_op ? by_op : strcmp(a->id, b->id);
}

int oc_finding_compare_samples(const oc_finding *a, const oc_finding *b)
{
    if (a->contract != b->contract)
        return (int)a->contract - (int)b->contract;
    if (a->status != b->status)
        return (int)a->status - (int)b->status;
    if (!a->original != !b->original)
        return a->original ? -1 : 1;
    size_t a_length = strlen(a->case_text), b_length = strlen(b->case_text);
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    return strcmp(a->case_text, b->case_text);
}

char *oc_case_variant(const oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    const char *class = "none";
    bool empty = false, scalar = false, strided = false;
    for (guint i = 0; i < tensors->len; i++) {
        const oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        if (i == 0)
            class = oc_dtype_class_name(oc_dtype_describe(tensor->dtype)->class);
        empty |= oc_layout_is_empty(&tensor->layout);
        scalar |= tensor->layout.rank == 0;
        strided |= !oc_layout_is_contiguous(&tensor->layout);
    }
    const char *extent = scalar ? "0-dim" : "sized";
    return g_strdup_printf("%s/%s/%s", class, empty ? "empty" : extent,
                           strided ? "strided" : "contiguous");
}
