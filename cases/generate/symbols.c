#include "cases/generate/symbols.h"

#include "cases/model/call.h"
#include "cases/model/resize.h"
#include "cases/rules/ruling.h"

enum { MOST_PLACES = 64, MOST_SEARCHED_TIES = 6, MOST_SYMBOLS = 4 };

typedef struct {
    oc_symbol *symbol;
    int64_t value;
} place;

typedef struct {
    oc_case *c;
    const oc_rulebook *rules;
    const char *device;
    place places[MOST_PLACES];
    int count, size_count; /* the sizes of inputs come first */
} board;

/* PyTorch pins 0 and 1 whatever they are called, and -1 is mostly a flag. */
static void add_place(board *b, oc_symbol *symbol, int64_t value)
{
    if ((value > 1 || value < -1) && value < G_MAXINT && value > G_MININT && b->count < MOST_PLACES)
        b->places[b->count++] = (place){symbol, value};
}

static void add_integers(board *b, oc_value *argument)
{
    if (argument->kind == OC_VALUE_INT)
        add_place(b, &argument->symbol, argument->integer);
    for (int i = 0; argument->kind == OC_VALUE_LIST && i < argument->count; i++)
        add_integers(b, argument->items[i]);
}

static void list_places(board *b, const oc_catalog *catalog)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(b->c, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) calls = oc_case_collect(b->c, OC_VALUE_CALL);
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        /* An odd stride could not follow the sizes, and guards would compare them with it. */
        oc_tensor_reset_idle_strides(tensor, false);
        for (int d = 0; d < tensor->layout.rank; d++)
            add_place(b, &tensor->symbol[d], tensor->layout.size[d]);
    }
    b->size_count = b->count;
    for (guint i = 0; i < calls->len; i++) {
        const oc_op *op = oc_catalog_find(catalog, ((oc_value *)calls->pdata[i])->text);
        g_autofree oc_value **bound = g_new(oc_value *, op ? op->parameter_count : 0);
        if (!op || !oc_call_bind(op, calls->pdata[i], bound, NULL))
            continue;
        for (int p = 0; p < op->parameter_count; p++)
            if (bound[p] && op->parameters[p].takes_symbols)
                add_integers(b, bound[p]);
    }
}

static bool can_vary(const board *b, oc_symbol symbol, int64_t value)
{
    const int64_t others[] = {value + 1, value * 2, value - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(others) && ABS(others[i]) > 1; i++) {
        g_autoptr(GArray) bindings = g_array_new(false, false, sizeof(oc_binding));
        g_array_append_vals(bindings, &(oc_binding){oc_symbol_name(symbol), others[i]}, 1);
        g_autoptr(oc_case) resized = oc_case_resize(b->c, bindings);
        g_autoptr(oc_ruling) ruling = resized ? oc_rule_on(b->rules, resized, 0, b->device) : NULL;
        if (ruling && !oc_ruling_refuses(ruling))
            return true;
    }
    return false;
}

static void mark(place *const *peers, int count, unsigned chosen, oc_symbol symbol)
{
    for (int i = 0; i < count; i++)
        *peers[i]->symbol = i >= MOST_SEARCHED_TIES
                                ? (chosen + 1 == 1U << MOST_SEARCHED_TIES ? symbol : 0)
                                : (chosen >> i & 1 ? symbol : 0);
}

/* Gives the symbol to `pivot` and to the fewest places of its value that let it vary, or to all of
 * them if `ties_all`. */
static bool tie(board *b, place *pivot, oc_symbol symbol, bool ties_all)
{
    place *peers[MOST_PLACES];
    int count = 0;
    for (place *other = b->places; other < b->places + b->count; other++)
        if (other != pivot && other->value == pivot->value && !*other->symbol)
            peers[count++] = other;
    int searched = MIN(count, MOST_SEARCHED_TIES);
    *pivot->symbol = symbol;
    for (int ties = ties_all ? searched : 0; ties <= searched; ties++)
        for (unsigned chosen = 0; chosen < 1U << searched; chosen++) {
            if (__builtin_popcount(chosen) != ties)
                continue;
            mark(peers, count, chosen, symbol);
            if (can_vary(b, symbol, pivot->value))
                return true;
        }
    mark(peers, count, 0, 0);
    *pivot->symbol = 0;
    return false;
}

bool oc_add_symbols(oc_case *c, char letter, bool wants_most, const oc_rulebook *rules,
                    const char *device, const oc_catalog *catalog, oc_rng *rng)
{
    board b = {c, rules, device};
    list_places(&b, catalog);
    int order[MOST_PLACES], made = 0;
    /* The numbers in a program are mostly constants, whatever the size of its inputs. */
    int pivots = c->count > 1 && b.size_count && oc_rng_percent(rng, 70) ? b.size_count : b.count;
    for (int i = 0; i < pivots; i++)
        order[i] = i;
    oc_rng_shuffle(rng, order, pivots);
    int wanted = oc_rng_percent(rng, 55) ? 1 : 2 + oc_rng_below(rng, MOST_SYMBOLS - 1);
    wanted = wants_most ? MOST_SYMBOLS : wanted;
    /* Without a rule, equal sizes are likelier tied than not. */
    g_autoptr(oc_ruling) ruling = oc_rule_on(rules, c, 0, device);
    bool ties_all = oc_rng_percent(rng, ruling->validity == OC_VALID ? 10 : 70);
    for (int i = 0; i < pivots && made < wanted; i++) {
        place *pivot = &b.places[order[i]];
        if (!*pivot->symbol)
            made += tie(&b, pivot, letter == 's' ? made + 1 : -(made + 1), ties_all);
    }
    /* A size that nothing can vary alone must still trace. */
    if (made == 0 && b.count > 0)
        *b.places[order[0]].symbol = letter == 's' ? 1 : -1;
    return b.count > 0;
}
