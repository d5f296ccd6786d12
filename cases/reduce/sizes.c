/* Steps that shrink sizes. Operators tie sizes to each other and to integer arguments, and a case
 * does not say how, so places that look related shrink together before they shrink apart. */
#include "cases/reduce/draft.h"

#include <inttypes.h>

enum { NO_TENSOR = -1, MOST_PAIRED = 12, MOST_IN_ANY_SUBSET = 6, MOST_TARGETS = 6 };

/* A dim of a tensor, or an integer argument. */
typedef struct {
    int tensor, dim, dims_after;
    oc_symbol symbol;
    int64_t size, becomes;
} place;

typedef struct {
    oc_drafting *d;
    place *places, *end; /* the dims in written order, then the integers */
    GArray *sizes;       /* the distinct ones above 1, largest first */
} shrinking;

/* Tracing treats a symbol of 0 or 1 as a constant. All uses of one have the same value. */
static void settle_symbols(shrinking *s)
{
    for (place *p = s->places; p < s->end; p++)
        p->becomes = p->becomes < p->size ? MAX(p->becomes, p->symbol ? 2 : 1) : p->size;
    for (place *p = s->places; p < s->end; p++) {
        p->becomes = MIN(p->becomes, p->size);
        for (place *use = s->places; p->symbol && use < s->end; use++)
            if (use->symbol == p->symbol)
                p->becomes = MIN(p->becomes, use->becomes);
    }
}

static void apply(const shrinking *s, oc_case *draft)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(draft, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) integers = oc_case_collect(draft, OC_VALUE_INT);
    const place *p = s->places;
    for (guint t = 0; t < tensors->len; t++) {
        int64_t size[OC_MAX_RANK];
        for (int dim = 0; dim < oc_tensor_at(tensors, t)->layout.rank; dim++)
            size[dim] = (p++)->becomes;
        oc_tensor_cut(draft->arena, oc_tensor_at(tensors, t), size);
    }
    for (guint i = 0; i < integers->len; i++)
        ((oc_value *)integers->pdata[i])->integer = (p++)->becomes;
}

/* Submits what `becomes` says, and sets it back. */
static void submit(shrinking *s)
{
    settle_symbols(s);
    g_autoptr(GString) change = g_string_new(NULL);
    const place *last = NULL;
    int changed = 0;
    for (place *p = s->places; p < s->end; p++)
        if (p->becomes != p->size) {
            g_string_append_printf(change, "%td:%" PRId64 ">%" PRId64 " ", p - s->places, p->size,
                                   p->becomes);
            last = p;
            changed++;
        }
    oc_case *draft = NULL;
    if (changed == 1 && last->tensor != NO_TENSOR && last->becomes == last->size - 1)
        draft =
            oc_draft_begin(s->d, OC_IN_PASSING, "dim %d of %s has size %" PRId64, last->dim,
                           oc_draft_name(s->d, s->d->tensors->pdata[last->tensor]), last->becomes);
    else if (changed > 0)
        draft = oc_draft_begin(s->d, OC_QUIET, "%s", change->str);
    if (draft) {
        apply(s, draft);
        oc_draft_submit(s->d, draft);
    }
    for (place *p = s->places; p < s->end; p++)
        p->becomes = p->size;
}

static void cap_all(shrinking *s, int64_t cap, bool with_integers)
{
    for (place *p = s->places; p < s->end; p++)
        if (with_integers || p->tensor != NO_TENSOR)
            p->becomes = cap;
    submit(s);
}

/* Smallest first. */
static int list_targets(int64_t size, int64_t targets[MOST_TARGETS])
{
    const int64_t wishes[MOST_TARGETS] = {
        1, 2, 3, size / 2, size - size / 4, size <= 16 ? size - 1 : 0};
    int count = 0;
    for (int i = 0; i < MOST_TARGETS; i++)
        if (wishes[i] < size && (count == 0 || wishes[i] > targets[count - 1]))
            targets[count++] = wishes[i];
    return count;
}

typedef enum { EQUAL_PLACES, EQUAL_DIMS, MULTIPLES, KIN_COUNT } kin;

static void shrink_kin(shrinking *s, int64_t size, int64_t target, kin which)
{
    for (place *p = s->places; p < s->end; p++) {
        if (which == MULTIPLES && p->size % size == 0)
            p->becomes = p->size / size * target;
        else if (p->size == size && (which == EQUAL_PLACES || p->tensor != NO_TENSOR))
            p->becomes = target;
    }
    submit(s);
}

typedef enum { TO_ONE, TO_TWO, BY_HALF, BY_TWO, BY_ONE, PACE_COUNT } pace;

static int64_t at_pace(int64_t size, pace how)
{
    return (const int64_t[]){1, 2, size / 2, size - 2, size - 1}[how];
}

/* The same dim of every tensor, as in the gradient and the input of a window operator. */
static void shrink_column(shrinking *s, int column, bool from_the_end, pace how)
{
    for (place *p = s->places; p < s->end; p++)
        if (p->tensor != NO_TENSOR && (from_the_end ? p->dims_after : p->dim) == column)
            p->becomes = at_pace(p->size, how);
    submit(s);
}

static void shrink_subsets(shrinking *s, int64_t size, int64_t target)
{
    g_autoptr(GPtrArray) equal = g_ptr_array_new();
    for (place *p = s->places; p < s->end; p++)
        if (p->size == size)
            g_ptr_array_add(equal, p);
    place **places = (place **)equal->pdata;
    for (guint a = 0; a < equal->len && !s->d->has_ended; a++)
        for (guint b = a; b < (equal->len <= MOST_PAIRED ? equal->len : a + 1); b++) {
            places[a]->becomes = places[b]->becomes = target;
            submit(s);
        }
    /* One factor of a product, such as the channels of an unfolded image. */
    for (guint a = 0; a < equal->len && !s->d->has_ended; a++) {
        for (place *p = s->places; p < s->end; p++)
            if (p == places[a] || (p->size > size && p->size % size == 0))
                p->becomes = p->size / size * target;
        submit(s);
    }
    for (guint subset = 1; equal->len <= MOST_IN_ANY_SUBSET && subset < 1U << equal->len;
         subset++) {
        for (guint i = 0; i < equal->len; i++)
            places[i]->becomes = subset >> i & 1 ? target : size;
        submit(s);
    }
}

/* Two sizes of which one follows from the other. */
static void shrink_two(shrinking *s, int64_t larger, int64_t smaller, pace how)
{
    int64_t fall = smaller - MAX(at_pace(smaller, how), 1);
    for (int64_t ratio = 1; ratio <= 3; ratio++) {
        for (place *p = s->places; p < s->end; p++)
            if (p->size == larger || p->size == smaller)
                p->becomes = p->size - fall * (p->size == larger ? ratio : 1);
        submit(s);
    }
}

static void shrink_together(shrinking *s)
{
    for (int64_t cap = 2; cap <= 4; cap++) {
        cap_all(s, cap, true);
        cap_all(s, cap, false);
    }
    for (guint i = 0; i < s->sizes->len; i++) {
        int64_t size = g_array_index(s->sizes, int64_t, i), targets[MOST_TARGETS];
        for (int t = 0, count = list_targets(size, targets); t < count; t++)
            for (kin which = 0; which < KIN_COUNT; which++)
                shrink_kin(s, size, targets[t], which);
    }
    int most_dims = 0;
    for (place *p = s->places; p < s->end; p++)
        most_dims = MAX(most_dims, p->dim + 1);
    for (int column = 0; column < most_dims; column++)
        for (pace how = 0; how < PACE_COUNT; how++) {
            shrink_column(s, column, true, how);
            shrink_column(s, column, false, how);
        }
}

static void shrink_apart(shrinking *s)
{
    const int64_t *sizes = (const int64_t *)s->sizes->data;
    for (guint i = 0; i < s->sizes->len && !s->d->has_ended; i++) {
        int64_t targets[MOST_TARGETS];
        for (int t = 0, count = list_targets(sizes[i], targets); t < count; t++)
            shrink_subsets(s, sizes[i], targets[t]);
    }
    for (guint i = 0; i < MIN(s->sizes->len, MOST_PAIRED) && !s->d->has_ended; i++)
        for (guint k = i + 1; k < MIN(s->sizes->len, MOST_PAIRED); k++) {
            shrink_two(s, sizes[i], sizes[k], TO_ONE);
            shrink_two(s, sizes[i], sizes[k], BY_ONE);
        }
}

static int largest_first(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a < b) - (a > b);
}

static void add_place(GArray *places, GArray *sizes, place p)
{
    p.becomes = p.size;
    g_array_append_val(places, p);
    /* Larger integers are limits and seeds, which the steps for scalars see to. */
    bool is_size = p.size > 1 && p.size <= G_MAXINT32;
    if (is_size && !g_array_binary_search(sizes, &p.size, largest_first, NULL)) {
        g_array_append_val(sizes, p.size);
        g_array_sort(sizes, largest_first);
    }
}

void oc_steps_sizes(oc_drafting *d)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(place));
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GPtrArray) integers = oc_case_collect(d->c, OC_VALUE_INT);
    for (guint t = 0; t < d->tensors->len; t++) {
        const oc_tensor *tensor = oc_tensor_at(d->tensors, t);
        for (int dim = 0, rank = tensor->layout.rank; dim < rank; dim++)
            add_place(places, sizes,
                      (place){(int)t, dim, rank - 1 - dim, tensor->symbol[dim],
                              tensor->layout.size[dim]});
    }
    for (guint i = 0; i < integers->len; i++) {
        const oc_value *integer = integers->pdata[i];
        add_place(places, sizes,
                  (place){NO_TENSOR, .symbol = integer->symbol, .size = integer->integer});
    }
    if (sizes->len == 0)
        return;
    shrinking s = {d, (place *)places->data, (place *)places->data + places->len, sizes};
    shrink_together(&s);
    shrink_apart(&s);
}
