/* A weighted set cover. Each candidate has features, such as "parameter 2 is a factor other than 0
 * and 1", and covers them only as far as its values would show an error. */
#include "cases/generate/floor.h"

#include "cases/generate/symbols.h"
#include "cases/model/call.h"
#include "cases/rules/ruling.h"

enum { CANDIDATES_A_CASE = 32, VECTOR_WIDTH = 16, MOST_ELEMENTS = 4096 };
enum { MINOR = 1, USEFUL = 3, VITAL = 10 };

/* No case covers a feature in full, so the cases that are left over go to the vital ones again. */
static const double THOROUGHNESS = 0.9;

typedef struct {
    double weight, covered;
} feature;

typedef struct {
    oc_case *c;
    const char *fault;
    bool is_vouched_for;
    double clarity;      /* from 0 to 1: how surely an error would show */
    GHashTable *known;   /* the features of all candidates, by name */
    GPtrArray *features; /* its own among them */
} candidate;

static bool is_option(const oc_parameter *parameter)
{
    bool is_placement = parameter->type == OC_TYPE_LAYOUT || parameter->type == OC_TYPE_DEVICE ||
                        parameter->type == OC_TYPE_OTHER;
    return !is_placement && (parameter->is_optional || parameter->default_value ||
                             parameter->type == OC_TYPE_BOOL || parameter->type == OC_TYPE_STRING);
}

int oc_floor_size(const oc_op *op, oc_flavour flavour)
{
    int options = 0;
    for (int p = 0; p < op->parameter_count; p++)
        options += is_option(&op->parameters[p]);
    /* A derived form runs the code of its base, and a composite that of its parts. */
    int size = (oc_op_is_derived(op) ? 2 : op->is_composite ? 4 : 6) + MIN(options, 2);
    if (flavour == OC_FLAVOUR_COMPILED_DYNAMIC)
        return op->has_lowering && !oc_op_is_derived(op);
    if (flavour == OC_FLAVOUR_DYNAMIC)
        return (size + 1) / 2;
    return flavour == OC_FLAVOUR_UNBACKED ? (size + 3) / 4 : size;
}

G_GNUC_PRINTF(3, 4) static void has(candidate *owner, int weight, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    feature *found = g_hash_table_lookup(owner->known, name);
    if (!found) {
        found = g_memdup2(&(feature){weight}, sizeof *found);
        g_hash_table_insert(owner->known, g_steal_pointer(&name), found);
    }
    if (!g_ptr_array_find(owner->features, found, NULL))
        g_ptr_array_add(owner->features, found);
}

static const char *family_of(const oc_tensor *tensor)
{
    if (!tensor)
        return "none";
    if (tensor->dtype == OC_F16 || tensor->dtype == OC_BF16)
        return "half";
    if (tensor->dtype == OC_U8)
        return "unsigned";
    return oc_dtype_class_name(oc_dtype_describe(tensor->dtype)->class);
}

static void describe_tensor(candidate *owner, int p, const oc_tensor *tensor,
                            const oc_tensor *first)
{
    const oc_layout *layout = &tensor->layout;
    int64_t numel = oc_layout_numel(layout);
    bool is_uneven = false;
    for (int d = 0; d < layout->rank; d++) {
        is_uneven |= layout->size[d] != layout->size[0] && layout->size[d] > 1;
        if (layout->size[d] == 1 && tensor == first)
            owner->clarity *= 0.8;
        if (layout->size[d] >= VECTOR_WIDTH)
            has(owner, USEFUL, "long");
    }
    has(owner, USEFUL, "%d is %s", p, oc_layout_is_contiguous(layout) ? "contiguous" : "strided");
    has(owner, MINOR, "%d has rank %d", p, layout->rank);
    if (is_uneven)
        has(owner, USEFUL, "%d is no square", p);
    if (tensor != first)
        has(owner, USEFUL, "%d has %s size", p,
            numel == oc_layout_numel(&first->layout) ? "the same" : "another");
    if (tensor->dtype != first->dtype)
        has(owner, MINOR, "%d has another dtype", p);
    /* Swapped or misplaced elements show only among several different ones. */
    if (numel > 1 && !tensor->fill && !oc_layout_may_overlap(layout))
        has(owner, VITAL, "%d varies", p);
    if (numel == 0 || numel > MOST_ELEMENTS)
        owner->clarity *= 0.05;
    else if (tensor == first && (numel < 8 || oc_layout_may_overlap(layout)))
        owner->clarity *= numel < 4 ? 0.3 : 0.6;
}

static void describe_number(candidate *owner, int p, const oc_parameter *parameter, double number)
{
    bool is_factor = parameter->type != OC_TYPE_INT;
    bool is_neutral = number == 0 || number == 1;
    const char *range = number < 0 ? "negative" : number < 1 ? "a fraction" : "large";
    if (is_neutral)
        has(owner, is_factor ? MINOR : USEFUL, "%d is %g", p, number);
    else
        has(owner, USEFUL, "%d is %s", p, range);
    if (!is_neutral)
        has(owner, VITAL, "%d has an effect", p);
    /* A factor of 0 wipes out whatever else is wrong. */
    if (is_factor && number == 0)
        owner->clarity *= 0.4;
}

static void describe_value(candidate *owner, int p, const oc_parameter *parameter,
                           const oc_value *value, const oc_tensor *first)
{
    if (value->tensor && !oc_parameter_is_out(parameter))
        describe_tensor(owner, p, value->tensor, first);
    else if (value->kind == OC_VALUE_INT || value->kind == OC_VALUE_FLOAT)
        describe_number(owner, p, parameter,
                        value->kind == OC_VALUE_INT ? (double)value->integer : value->real);
    else if (value->kind == OC_VALUE_BOOL)
        has(owner, parameter->type == OC_TYPE_BOOL ? VITAL : 0, "%d is %s", p,
            value->integer ? "true" : "false");
    else if (value->text)
        has(owner, value->kind == OC_VALUE_STRING ? VITAL : MINOR, "%d is '%s'", p, value->text);
    if (value->kind == OC_VALUE_LIST)
        has(owner, value->count ? USEFUL : MINOR, "%d has %d items", p, MIN(value->count, 2));
    for (int i = 0; i < value->count; i++) {
        describe_value(owner, p, parameter, value->items[i], first);
        if (value->items[i]->integer != value->items[0]->integer)
            has(owner, VITAL, "%d is uneven", p);
    }
}

static const char *name_mode(const oc_value *argument)
{
    if (!argument || argument->kind == OC_VALUE_NONE)
        return "left out";
    if (argument->kind == OC_VALUE_BOOL)
        return argument->integer ? "true" : "false";
    if (argument->kind == OC_VALUE_FLOAT && argument->real == 0)
        return "zero";
    return argument->kind == OC_VALUE_STRING ? argument->text : "given";
}

/* One option often matters only under some value of another. */
static void describe_pairs(candidate *owner, const oc_op *op, oc_value *const *bound)
{
    for (int p = 0; p < op->parameter_count; p++)
        for (int q = 0; q < p && bound[p] && is_option(&op->parameters[p]); q++)
            if (bound[q] && is_option(&op->parameters[q]))
                has(owner, VITAL, "%d is %s and %d is %s", q, name_mode(bound[q]), p,
                    name_mode(bound[p]));
}

static void describe_arguments(candidate *owner, const oc_op *op)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(owner->c, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) calls = oc_case_collect(owner->c, OC_VALUE_CALL);
    g_autofree oc_value **bound = g_new0(oc_value *, op->parameter_count);
    const oc_tensor *first = tensors->len ? ((oc_value *)tensors->pdata[0])->tensor : NULL;
    const char *family = family_of(first);
    bool is_float = g_str_equal(family, "float"), is_int = g_str_equal(family, "int");
    has(owner, is_float || is_int ? 2 * VITAL : VITAL, "%s", family);
    /* The others have wide tolerances, no sign, or code that the compiler leaves to eager. */
    owner->clarity = is_float || !first ? 1 : is_int ? 0.7 : 0.4;
    oc_call_bind(op, calls->pdata[calls->len - 1], bound, NULL);
    describe_pairs(owner, op, bound);
    for (int p = 0; p < op->parameter_count; p++) {
        const oc_parameter *parameter = &op->parameters[p];
        bool is_given = bound[p] && bound[p]->kind != OC_VALUE_NONE;
        if (is_given)
            describe_value(owner, p, parameter, bound[p], first);
        if (!is_option(parameter))
            continue;
        has(owner, VITAL, "%d is %s", p, is_given ? "given" : "left out");
        if (is_float || is_int)
            has(owner, is_float && !g_str_equal(name_mode(bound[p]), "zero") ? VITAL : USEFUL,
                "%d is %s with %s", p, name_mode(bound[p]), family);
    }
}

static bool has_empty_result(const oc_ruling *ruling)
{
    const oc_term *output = oc_ruling_output(ruling, 0, 0);
    const oc_term *size = output ? output->items[OC_OUTPUT_SIZE] : &oc_unknown;
    for (int d = 0; size->kind == OC_TERM_LIST && d < size->count; d++)
        if (oc_term_is_integer(size->items[d]) && size->items[d]->integer == 0)
            return true;
    return false;
}

static void describe(candidate *owner, const oc_generator *generator, const oc_op *op)
{
    g_autoptr(oc_ruling) ruling =
        oc_rule_on(generator->rules, owner->c, 0, oc_case_device(generator, owner->c));
    owner->is_vouched_for = ruling->validity == OC_VALID;
    describe_arguments(owner, op);
    if (has_empty_result(ruling))
        owner->clarity *= 0.1;
}

static double gain_of(const candidate *one)
{
    double gain = 0;
    for (guint i = 0; i < one->features->len; i++) {
        const feature *own = one->features->pdata[i];
        gain += own->weight * (1 - own->covered);
    }
    return gain * one->clarity;
}

static candidate *find_best(candidate *candidates, int count)
{
    candidate *best = NULL;
    for (candidate *one = candidates; one < candidates + count; one++)
        if (one->c && (!best || gain_of(one) > gain_of(best)))
            best = one;
    return best;
}

/* A candidate that the filter refuses is taken only when no other is left. */
static candidate *pick(candidate *candidates, int count, oc_case_filter *filter, void *data)
{
    candidate *best = find_best(candidates, count);
    while (best && best->clarity > 0 && !best->is_vouched_for && !filter(best->c, data)) {
        best->clarity = 0;
        best = find_best(candidates, count);
    }
    for (guint i = 0; best && i < best->features->len; i++) {
        feature *own = best->features->pdata[i];
        own->covered += (1 - own->covered) * best->clarity * THOROUGHNESS;
    }
    return best;
}

/* Every other case makes as many sizes dynamic as it can, so that none is left out by chance. */
static void add_symbols(oc_case *c, const oc_generator *generator, const oc_op *op, int index)
{
    oc_rng rng = oc_rng_for(generator->seed, op->name, index);
    bool is_unbacked = generator->flavour == OC_FLAVOUR_UNBACKED;
    if (generator->flavour != OC_FLAVOUR_STATIC)
        oc_add_symbols(c, is_unbacked ? 'u' : 's', !is_unbacked && index % 2 == 0, generator->rules,
                       oc_case_device(generator, c), generator->catalog, &rng);
}

oc_floor oc_floor_generate(const oc_generator *generator, const oc_op *op, oc_case_filter *filter,
                           void *data)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    oc_generator plain = *generator;
    plain.flavour = OC_FLAVOUR_PLAIN;
    int size = oc_floor_size(op, generator->flavour), count = size * CANDIDATES_A_CASE;
    candidate candidates[OC_LARGEST_FLOOR * CANDIDATES_A_CASE];
    for (int i = 0; i < count; i++) {
        candidates[i] = (candidate){.known = known, .features = g_ptr_array_new()};
        if ((candidates[i].c = oc_generate(&plain, op, i, &candidates[i].fault)))
            describe(&candidates[i], generator, op);
    }
    /* That one is the seed itself, only smaller, so it goes first. */
    if (count > 0 && oc_seeds_of(generator->seeds, op->name))
        has(&candidates[0], G_MAXINT16, "the seed");
    oc_floor floor = {0};
    candidate *picked;
    for (int i = 0; i < size && (picked = pick(candidates, count, filter, data)); i++) {
        floor.cases[i] = g_steal_pointer(&picked->c);
        floor.faults[i] = picked->fault;
        add_symbols(floor.cases[i], generator, op, i);
    }
    for (int i = 0; i < count; i++) {
        g_clear_pointer(&candidates[i].c, oc_case_free);
        g_ptr_array_unref(candidates[i].features);
    }
    return floor;
}

void oc_floor_clear(oc_floor *floor)
{
    for (int i = 0; i < OC_LARGEST_FLOOR; i++)
        g_clear_pointer(&floor->cases[i], oc_case_free);
}
