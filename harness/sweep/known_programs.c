#include "harness/sweep/known_programs.h"

#include "cases/notation/notation.h"
#include "cases/reduce/steps.h"

#include <string.h>

/* Programs are left out while more than a percentage of those that contain a form fail by it. One
 * in RARITY still runs, so that the form can clear its name and another defect can show behind it.
 * An error of several calls costs no second reduction, and the same calls with other arguments may
 * well give wrong values, so most must raise. */
enum { NUISANCE_PERCENT = 33, ERROR_NUISANCE_PERCENT = 67, RARITY = 8 };

typedef struct {
    GPtrArray *ops; /* of oc_op */
    char *symptom;
    bool is_error;
    int failed, tried, left_out;
} form;

struct oc_known_programs {
    const oc_catalog *catalog;
    GMutex lock;
    GPtrArray *forms;
    GHashTable *symptoms; /* to how often each was seen */
};

static void free_form(void *item)
{
    g_ptr_array_unref(((form *)item)->ops);
    g_free(((form *)item)->symptom);
    g_free(item);
}

oc_known_programs *oc_known_programs_new(const oc_catalog *catalog)
{
    oc_known_programs *known = g_new0(oc_known_programs, 1);
    known->catalog = catalog;
    g_mutex_init(&known->lock);
    known->forms = g_ptr_array_new_with_free_func(free_form);
    known->symptoms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return known;
}

void oc_known_programs_free(oc_known_programs *known)
{
    g_ptr_array_unref(known->forms);
    g_hash_table_unref(known->symptoms);
    g_mutex_clear(&known->lock);
    g_free(known);
}

static GPtrArray *list_ops(const oc_known_programs *known, const oc_case *c)
{
    GPtrArray *ops = oc_case_collect(c, OC_VALUE_CALL);
    for (guint i = 0; i < ops->len; i++)
        ops->pdata[i] =
            (oc_op *)oc_catalog_find(known->catalog, ((const oc_value *)ops->pdata[i])->text);
    return ops;
}

/* Reduction has shown that a plain call stands for many of its kind. A compiler has one piece of
 * code for all _foreach_ writes. */
static bool stands_for(const oc_op *wanted, const oc_op *op)
{
    if (!wanted || !op || oc_op_writes(wanted) != oc_op_writes(op))
        return false;
    if (oc_is_plain_call(wanted->name))
        return oc_op_writes(op) || oc_op_has_tag(op, "pointwise");
    return strstr(wanted->name, "._foreach_") && strstr(op->name, "._foreach_");
}

/* In the same order. */
static bool contains(const GPtrArray *ops, const form *known)
{
    guint matched = 0;
    for (guint i = 0; i < ops->len && matched < known->ops->len; i++) {
        const oc_op *wanted = known->ops->pdata[matched], *op = ops->pdata[i];
        matched += op == wanted || (known->ops->len > 1 && stands_for(wanted, op));
    }
    return matched == known->ops->len;
}

static char *symptom_of(const oc_finding *finding)
{
    return g_strjoin("|", finding->lane, finding->device, oc_kind_names[finding->kind],
                     finding->exception, finding->source, NULL);
}

void oc_known_programs_add(oc_known_programs *known, const oc_case *reduced,
                           const oc_finding *finding)
{
    g_autoptr(GPtrArray) ops = list_ops(known, reduced);
    bool is_error = finding->kind == OC_KIND_REJECTS;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&known->lock);
    for (guint i = 0; i < known->forms->len; i++) {
        form *other = known->forms->pdata[i];
        if (other->is_error == is_error && contains(ops, other)) {
            other->failed++;
            return;
        }
    }
    /* A call that raises breaks its whole graph, so once is reason enough to leave it out. */
    bool is_costly = ops->len == 1 && is_error;
    form added = {g_ptr_array_ref(ops), symptom_of(finding), is_error, 1 + is_costly, 1};
    g_ptr_array_add(known->forms, g_memdup2(&added, sizeof added));
}

static bool is_nuisance(const form *known)
{
    int percent =
        known->is_error && known->ops->len > 1 ? ERROR_NUISANCE_PERCENT : NUISANCE_PERCENT;
    return known->failed > 1 && known->failed * 100 > known->tried * percent;
}

bool oc_known_programs_rule_out(oc_known_programs *known, const oc_case *program)
{
    g_autoptr(GPtrArray) ops = list_ops(known, program), contained = g_ptr_array_new();
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&known->lock);
    for (guint i = 0; ops->len > 1 && i < known->forms->len; i++) {
        form *other = known->forms->pdata[i];
        if (!contains(ops, other))
            continue;
        if (is_nuisance(other) && ++other->left_out % RARITY)
            return true;
        g_ptr_array_add(contained, other);
    }
    for (guint i = 0; i < contained->len; i++)
        ((form *)contained->pdata[i])->tried++;
    return false;
}

bool oc_known_programs_want(oc_known_programs *known, const oc_finding *finding)
{
    g_autofree char *key = symptom_of(finding);
    g_autoptr(oc_case) c = oc_case_parse(finding->case_text, NULL);
    g_autoptr(GPtrArray) ops = list_ops(known, c);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&known->lock);
    for (guint i = 0; i < known->forms->len; i++) {
        form *other = known->forms->pdata[i];
        /* A program that is little more than the form has no room for another defect. */
        bool is_explained = finding->kind == OC_KIND_REJECTS || ops->len <= other->ops->len + 1;
        if (is_explained && g_str_equal(other->symptom, key) && contains(ops, other)) {
            other->failed++;
            return false;
        }
    }
    int *seen = g_hash_table_lookup(known->symptoms, key);
    if (!seen)
        g_hash_table_insert(known->symptoms, g_steal_pointer(&key), seen = g_new0(int, 1));
    int earlier = (*seen)++;
    return oc_finding_is_wrong_value(finding) || earlier < (finding->source ? 1 : 4) ||
           earlier % (RARITY / 2) == 0;
}
