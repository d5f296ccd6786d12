#include "oracles/judges/dynamic/size_scan.h"

#include "cases/model/limits.h"
#include "cases/model/resize.h"

#include <inttypes.h>

enum { NEIGHBOURHOOD = 20, FARTHEST = 1 << 20, MOST_INPUT_BYTES = 16 << 20 };

int64_t oc_point_value(const oc_point *point, int symbol)
{
    return g_array_index(point->bindings, oc_binding, symbol).value;
}

static void set_value(GArray *bindings, guint symbol, int64_t value)
{
    g_array_index(bindings, oc_binding, symbol).value = value;
}

static void free_point(void *data)
{
    oc_point *point = data;
    g_array_unref(point->bindings);
    oc_case_free(point->c);
    oc_ruling_free(point->ruling);
    g_free(point);
}

/* False where some constraint has no value here. */
static bool find_broken(const oc_size_scan *scan, const GArray *bindings, uint64_t *broken)
{
    *broken = 0;
    for (guint i = 0; i < scan->constraints->len; i++) {
        int64_t holds;
        if (oc_expression_evaluate(g_array_index(scan->constraints, oc_constraint, i).tree,
                                   bindings, &holds) != OC_EVALUATED)
            return false;
        *broken |= (uint64_t)!holds << i;
    }
    return true;
}

typedef struct {
    oc_size_scan *scan;
    GHashTable *seen;
    int64_t least_size; /* PyTorch's stated policy is to pin sizes 0 and 1 */
    bool *is_size, *is_free;
} scanner;

static bool is_allowed(const scanner *s, guint symbol, int64_t value)
{
    if (value == oc_point_value(s->scan->home, (int)symbol))
        return true;
    return s->is_free[symbol] && ABS(value) <= FARTHEST &&
           (s->is_size[symbol] ? value : ABS(value)) >= s->least_size;
}

static void add_point(scanner *s, const GArray *bindings)
{
    oc_point point = {.moved = OC_SEVERAL_SYMBOLS};
    int moved_count = 0;
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint k = 0; k < bindings->len; k++) {
        int64_t value = g_array_index(bindings, oc_binding, k).value;
        if (!is_allowed(s, k, value))
            return;
        int64_t step = value - oc_point_value(s->scan->home, (int)k);
        if (step != 0)
            point.moved = moved_count++ ? OC_SEVERAL_SYMBOLS : (int)k;
        point.distance += ABS(step);
        g_string_append_printf(key, "%" PRId64 ",", value);
    }
    if (moved_count == 0 || !g_hash_table_add(s->seen, g_strdup(key->str)) ||
        !find_broken(s->scan, bindings, &point.broken))
        return;
    point.bindings = g_array_copy((GArray *)bindings);
    g_ptr_array_add(s->scan->points, g_memdup2(&point, sizeof point));
}

/* Tries the value and its neighbours for one symbol, alone and with all that share its value. */
static void add_around(scanner *s, guint symbol, int64_t value)
{
    const oc_point *home = s->scan->home;
    for (int step = -1; step <= 1 && value >= -FARTHEST && value <= FARTHEST; step++) {
        g_autoptr(GArray) bindings = g_array_copy(home->bindings);
        set_value(bindings, symbol, value + step);
        add_point(s, bindings);
        for (guint k = 0; k < bindings->len; k++)
            if (oc_point_value(home, (int)k) == oc_point_value(home, (int)symbol))
                set_value(bindings, k, value + step);
        add_point(s, bindings);
    }
}

/* Bisects for where a constraint changes its mind, far above the case's own value. */
static void add_far_boundaries(scanner *s, guint symbol)
{
    const oc_point *home = s->scan->home;
    g_autoptr(GArray) bindings = g_array_copy(home->bindings);
    uint64_t far, broken;
    set_value(bindings, symbol, FARTHEST);
    if (!find_broken(s->scan, bindings, &far))
        return;
    for (uint64_t changed = far ^ home->broken; changed; changed &= changed - 1) {
        int64_t low = oc_point_value(home, (int)symbol), high = FARTHEST;
        while (high - low > 1) {
            int64_t middle = low + (high - low) / 2;
            set_value(bindings, symbol, middle);
            bool is_beyond = !find_broken(s->scan, bindings, &broken) ||
                             ((broken ^ home->broken) & changed & -changed);
            *(is_beyond ? &high : &low) = middle;
        }
        add_around(s, symbol, low);
    }
}

static void add_points_of(scanner *s, guint symbol)
{
    oc_size_scan *scan = s->scan;
    int64_t own = oc_point_value(scan->home, (int)symbol);
    if (!s->is_free[symbol] || own < -FARTHEST || own > FARTHEST)
        return;
    g_autoptr(GArray) values = g_array_copy(scan->constants);
    for (guint i = 0; i < scan->constraints->len; i++)
        oc_expression_list_constants(g_array_index(scan->constraints, oc_constraint, i).tree,
                                     values);
    g_array_append_vals(values, (int64_t[]){own, 2 * own, 3 * own + 1, -own, 32, 64}, 6);
    for (int64_t value = -2; value <= NEIGHBOURHOOD; value += 3)
        g_array_append_val(values, value);
    for (guint i = 0; i < values->len; i++)
        add_around(s, symbol, g_array_index(values, int64_t, i));
    add_far_boundaries(s, symbol);
}

/* Guards that tie symbols by a sum or a ratio admit only moves of all at once. */
static void add_joint_points(scanner *s)
{
    const oc_point *home = s->scan->home;
    for (int step = 1; step <= 4; step++) {
        g_autoptr(GArray) bindings = g_array_copy(home->bindings);
        for (guint k = 0; k < bindings->len; k++) {
            int64_t own = oc_point_value(home, (int)k);
            if (s->is_free[k] && own >= -FARTHEST && own <= FARTHEST)
                set_value(bindings, k, step <= 2 ? own + step : own * (step - 1));
        }
        add_point(s, bindings);
    }
}

static int compare_distances(const void *a, const void *b)
{
    int64_t x = (*(oc_point *const *)a)->distance, y = (*(oc_point *const *)b)->distance;
    return (x > y) - (x < y);
}

static void mark_boundaries(oc_size_scan *scan)
{
    for (guint i = 0; i < scan->points->len; i++) {
        oc_point *point = scan->points->pdata[i];
        g_autoptr(GArray) beside = g_array_copy(point->bindings);
        for (int step = -1; step <= 1 && point->moved != OC_SEVERAL_SYMBOLS; step += 2) {
            uint64_t broken;
            set_value(beside, (guint)point->moved, oc_point_value(point, point->moved) + step);
            point->is_boundary |= find_broken(scan, beside, &broken) && broken != point->broken;
        }
    }
}

/* Ranges and replacements mostly restate guards, and would make it impossible to break one alone.
 */
static void forget_restatements(oc_size_scan *scan, uint64_t kept)
{
    uint64_t guards = 0;
    for (guint i = 0; i < scan->constraints->len; i++)
        guards |=
            (uint64_t)g_str_equal(g_array_index(scan->constraints, oc_constraint, i).kind, "guard")
            << i;
    for (guint i = 0; i < scan->points->len; i++) {
        const oc_point *point = scan->points->pdata[i];
        kept |= point->broken & guards ? 0 : point->broken;
    }
    for (guint i = 0; i < scan->points->len; i++)
        ((oc_point *)scan->points->pdata[i])->broken &= kept | guards;
}

static bool keep_constraints(oc_size_scan *scan, const char **unknown)
{
    g_autoptr(GArray) all = oc_trace_constraints(scan->traced);
    for (guint i = 0; i < all->len; i++) {
        const oc_constraint *constraint = &g_array_index(all, oc_constraint, i);
        int64_t holds;
        oc_expression_status status =
            oc_expression_evaluate(constraint->tree, scan->home->bindings, &holds);
        /* What is said of a size that depends on data does not constrain the symbols of the case.
         */
        if (status == OC_UNBOUND_SYMBOL && !g_str_equal(constraint->kind, "guard"))
            continue;
        bool is_full = scan->constraints->len == OC_MOST_CONSTRAINTS;
        *unknown = is_full ? "the trace has too many constraints to scan" : constraint->text;
        if (status != OC_EVALUATED || is_full)
            return false;
        g_array_append_vals(scan->constraints, constraint, 1);
    }
    return find_broken(scan, scan->home->bindings, &scan->home->broken);
}

static void read_case(scanner *s, const oc_case *c)
{
    const GArray *bindings = s->scan->home->bindings;
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) integers = oc_case_collect(c, OC_VALUE_INT);
    for (guint i = 0; i < integers->len; i++)
        g_array_append_val(s->scan->constants, ((const oc_value *)integers->pdata[i])->integer);
    for (guint i = 0; i < tensors->len; i++) {
        const oc_tensor *tensor = ((const oc_value *)tensors->pdata[i])->tensor;
        g_array_append_vals(s->scan->constants, tensor->layout.size, (guint)tensor->layout.rank);
        for (int d = 0; d < tensor->layout.rank; d++)
            for (guint k = 0; tensor->symbol[d] && k < bindings->len; k++)
                s->is_size[k] |= g_array_index(bindings, oc_binding, k).name ==
                                 oc_symbol_name(tensor->symbol[d]);
    }
    for (guint k = 0; k < bindings->len; k++)
        s->is_free[k] =
            oc_trace_has_symbol(s->scan->traced, g_array_index(bindings, oc_binding, k).name);
}

oc_size_scan *oc_size_scan_new(oc_trial *trial, const oc_request *claim,
                               const oc_observation *traced, const oc_constraint *question,
                               const char **unknown)
{
    g_autoptr(oc_size_scan) scan = g_new(oc_size_scan, 1);
    *scan = (oc_size_scan){trial,
                           claim,
                           traced,
                           g_array_new(false, false, sizeof(oc_constraint)),
                           g_array_new(false, false, sizeof(int64_t)),
                           g_new0(oc_point, 1),
                           g_ptr_array_new_with_free_func(free_point)};
    scan->home->bindings = oc_case_symbols(claim->c);
    if (question)
        g_array_append_vals(scan->constraints, question, 1);
    *unknown = question ? question->text : NULL;
    if (!keep_constraints(scan, unknown))
        return NULL;

    guint count = scan->home->bindings->len;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *is_size = g_new0(bool, count), *is_free = g_new0(bool, count);
    scanner s = {scan, seen, question ? 0 : 2, is_size, is_free};
    read_case(&s, claim->c);
    for (guint k = 0; k < count; k++)
        add_points_of(&s, k);
    add_joint_points(&s);
    g_ptr_array_sort(scan->points, compare_distances);
    mark_boundaries(scan);
    forget_restatements(scan, question ? 1 : 0);
    return g_steal_pointer(&scan);
}

void oc_size_scan_free(oc_size_scan *scan)
{
    if (!scan)
        return;
    g_array_unref(scan->constraints);
    g_array_unref(scan->constants);
    free_point(scan->home);
    g_ptr_array_unref(scan->points);
    g_free(scan);
}

/* NULL where the case would be too large. A bulky one may still grow by half. */
static oc_case *resize_within_bounds(oc_size_scan *scan, const oc_point *point)
{
    int64_t grown = MIN(oc_limits_count_bytes(scan->claim->c), MOST_INPUT_BYTES) * 3 / 2;
    g_autoptr(oc_case) resized = oc_case_resize(scan->claim->c, point->bindings);
    if (resized && oc_limits_count_bytes(resized) <= CLAMP(grown, OC_BULKY_BYTES, MOST_INPUT_BYTES))
        return g_steal_pointer(&resized);
    scan->is_cramped |= grown > OC_BULKY_BYTES;
    return NULL;
}

const oc_observation *oc_size_scan_visit(oc_size_scan *scan, oc_point *point)
{
    if (point->was_visited)
        return point->real;
    point->was_visited = true;
    oc_request eager = oc_eager_request(scan->claim);
    if (!(eager.c = point->c = resize_within_bounds(scan, point)))
        return NULL;
    point->ruling = oc_rule_on(scan->trial->plan->rules, point->c, eager.calls,
                               oc_device_type(eager.target.device));
    const oc_ruling *own = oc_trial_ruling(scan->trial, scan->claim);
    point->is_refused = oc_ruling_refuses(point->ruling) && !oc_ruling_refuses(own);
    if (point->is_refused ||
        (oc_returns_are_bulky(point->ruling->returns) && !oc_returns_are_bulky(own->returns)))
        return NULL;
    const oc_observation *real = oc_trial_observe(scan->trial, &eager);
    point->is_refused = real->outcome == OC_RAISED;
    return point->real = real->outcome == OC_RETURNED ? real : NULL;
}

const oc_observation *oc_size_scan_replay(oc_size_scan *scan, const oc_point *point)
{
    oc_request replay = *scan->claim;
    replay.replayed = point->c;
    return oc_trial_observe(scan->trial, &replay);
}

char *oc_point_print(const oc_size_scan *scan, const oc_point *point)
{
    GString *text = g_string_new(NULL);
    for (guint k = 0; k < point->bindings->len; k++) {
        const oc_binding *binding = &g_array_index(point->bindings, oc_binding, k);
        if (point == scan->home || binding->value != oc_point_value(scan->home, (int)k))
            g_string_append_printf(text, "%s%s=%" PRId64, text->len ? ", " : "", binding->name,
                                   binding->value);
    }
    return g_string_free(text, false);
}
