#include "cases/rules/evaluate.h"

#include <string.h>

/* These end a rule that would never end by itself. */
enum { DEEPEST = 600, MOST_STEPS = 300000, LONGEST_LIST = 1 << 17 };
enum { HIGHEST_TERM = 200, HEAVIEST_TERM = 1 << 20, MOST_VISITS = 1 << 21 };

const oc_term *oc_halt(oc_evaluation *e, oc_validity validity, const char *format, ...)
{
    if (e->validity != OC_VALID)
        return NULL;
    e->validity = validity;
    if (e->drawing && validity != OC_RULE_FAULT)
        return NULL; /* most draws that fail are simply tried again */
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *slash = strrchr(e->place.file, '/');
    e->reason = oc_arena_printf(e->arena, "%s:%d: %s", slash ? slash + 1 : e->place.file,
                                e->place.line, text);
    return NULL;
}

const oc_term *oc_halt_expecting(oc_evaluation *e, const char *what, const oc_term *found)
{
    return oc_halt(e, found->kind == OC_TERM_UNKNOWN ? OC_UNDECIDED : OC_RULE_FAULT,
                   "expected %s, found %s", what, oc_term_kind_name(found));
}

bool oc_visit(oc_evaluation *e, int64_t terms)
{
    /* A draw that is merely undecided would be tried again and again. */
    if ((e->visits += terms) > MOST_VISITS)
        oc_halt(e, e->drawing ? OC_RULE_FAULT : OC_UNDECIDED, "the rule takes too many steps");
    return e->visits <= MOST_VISITS;
}

const oc_term *oc_bounded(oc_evaluation *e, const oc_term *term)
{
    if (oc_term_weigh(term) > HEAVIEST_TERM || term->height > HIGHEST_TERM)
        return oc_halt(e, OC_UNDECIDED, "a list or domain is too large to work with");
    return term;
}

oc_term *oc_new_list(oc_evaluation *e, int64_t count)
{
    if (count > LONGEST_LIST || (e->steps += (int)count) > MOST_STEPS) {
        oc_halt(e, OC_UNDECIDED, "a list is too long to work with");
        return NULL;
    }
    return oc_term_new(e->arena, OC_TERM_LIST, (int)MAX(count, 0));
}

bool oc_is_true(oc_evaluation *e, const oc_term *term)
{
    if (term->kind == OC_TERM_UNKNOWN || term->kind > OC_TERM_OUTPUT)
        oc_halt_expecting(e, "a truth value", term);
    if (oc_term_is_real(term))
        return oc_term_as_real(term) != 0;
    return term->kind == OC_TERM_LIST ? term->count > 0 : term->kind != OC_TERM_NONE;
}

static const oc_term *evaluate_items(oc_evaluation *e, const oc_node *node, const oc_scope *scope,
                                     oc_term_kind kind)
{
    oc_term *list = oc_term_new(e->arena, kind, node->count);
    for (int i = 0; i < node->count; i++) {
        /* What `usually` suggests may draw, so it means nothing when a call is only judged. */
        bool is_idle = kind == OC_TERM_USUALLY && i == 1 && !e->drawing;
        list->items[i] = is_idle ? list->items[0] : oc_evaluate(e, node->children[i], scope);
        if (!list->items[i])
            return NULL;
    }
    e->place = node->place;
    return list;
}

/* A misspelt word would quietly mean something else. */
static const oc_term *check_words(oc_evaluation *e, const oc_term *made)
{
    static const struct {
        oc_term_kind kind;
        int field;
        const char *name, *words[6];
    } fields[] = {
        {OC_TERM_TENSORS, OC_TENSORS_LAYOUT, "layout", {"contiguous", "unshared"}},
        {OC_TERM_OUTPUT, OC_OUTPUT_STRIDES, "strides", {"contiguous"}},
        {OC_TERM_OUTPUT,
         OC_OUTPUT_VALUES,
         "values",
         {"exact", "unspecified", "rounded", "any_order", "magnitude"}},
    };
    for (size_t i = 0; made && i < G_N_ELEMENTS(fields); i++) {
        const oc_term *word =
            made->kind == fields[i].kind ? made->items[fields[i].field] : &oc_none;
        if (word->kind != OC_TERM_TEXT || g_strv_contains(fields[i].words, word->text))
            continue;
        g_autofree char *known = g_strjoinv(", ", (char **)fields[i].words);
        return oc_halt(e, OC_RULE_FAULT, "unknown %s '%s'; expected one of %s", fields[i].name,
                       word->text, known);
    }
    return made;
}

static const oc_term *call(oc_evaluation *e, const oc_node *node, const oc_scope *scope)
{
    const oc_function *function = node->function;
    if (function->constructs)
        return check_words(e, evaluate_items(e, node, scope, function->constructs));
    const oc_term *arguments = evaluate_items(e, node, scope, OC_TERM_LIST);
    if (!arguments)
        return NULL;
    if (function->apply) {
        for (int i = 0; i < arguments->count && !function->takes_unknown; i++)
            if (arguments->items[i]->kind == OC_TERM_UNKNOWN)
                return &oc_unknown;
        return function->apply(e, arguments->items);
    }
    oc_scope *locals = oc_arena_array(e->arena, oc_scope, arguments->count);
    for (int i = 0; i < arguments->count; i++)
        locals[i] = (oc_scope){function->parameters->children[i]->name, arguments->items[i],
                               i ? &locals[i - 1] : NULL};
    return oc_evaluate(e, function->body, arguments->count ? &locals[arguments->count - 1] : NULL);
}

static const oc_term *comprehend(oc_evaluation *e, const oc_node *node, const oc_scope *scope)
{
    const oc_term *source = oc_evaluate(e, node->children[1], scope);
    if (!source || source->kind == OC_TERM_UNKNOWN)
        return source;
    if (source->kind != OC_TERM_LIST)
        return oc_halt_expecting(e, "a list after 'in'", source);
    oc_term *list = oc_term_new(e->arena, OC_TERM_LIST, source->count);
    list->count = 0;
    for (int i = 0; i < source->count && e->validity == OC_VALID; i++) {
        oc_scope inner = {node->name, source->items[i], scope};
        const oc_term *filter = oc_evaluate(e, node->children[2], &inner);
        if (filter && oc_is_true(e, filter))
            list->items[list->count++] = oc_evaluate(e, node->children[0], &inner);
    }
    return list;
}

static int clamp_bound(const oc_term *bound, int count, int fallback)
{
    if (bound->kind == OC_TERM_NONE)
        return fallback;
    int64_t index = bound->integer < 0 ? bound->integer + count : bound->integer;
    return (int)CLAMP(index, 0, count);
}

static const oc_term *subscript(oc_evaluation *e, const oc_term *parts)
{
    const oc_term *list = parts->items[0];
    for (int i = 0; i < parts->count; i++) {
        const oc_term *part = parts->items[i];
        if (part->kind == OC_TERM_UNKNOWN)
            return part;
        if (i > 0 && !oc_term_is_integer(part) && (parts->count == 2 || part->kind != OC_TERM_NONE))
            return oc_halt_expecting(e, "an integer index", part);
    }
    if (list->kind != OC_TERM_LIST)
        return oc_halt_expecting(e, "a list before '['", list);
    if (parts->count == 2) {
        int64_t index = parts->items[1]->integer;
        if (index < -list->count || index >= list->count)
            return oc_halt(e, OC_RULE_FAULT, "index %" G_GINT64_FORMAT " of a list of %d", index,
                           list->count);
        return list->items[index < 0 ? index + list->count : index];
    }
    int start = clamp_bound(parts->items[1], list->count, 0);
    int end = clamp_bound(parts->items[2], list->count, list->count);
    if (!oc_visit(e, MAX(end - start, 0)))
        return NULL;
    oc_term *slice = oc_term_new(e->arena, OC_TERM_LIST, MAX(end - start, 0));
    for (int i = 0; i < slice->count; i++)
        slice->items[i] = list->items[start + i];
    return slice;
}

static const oc_term *branch(oc_evaluation *e, const oc_node *node, const oc_scope *scope)
{
    const oc_term *first = oc_evaluate(e, node->children[0], scope);
    if (!first || first->kind == OC_TERM_UNKNOWN)
        return first;
    bool truth = oc_is_true(e, first);
    if (node->kind == OC_NODE_NOT)
        return oc_term_bool(!truth);
    if (node->kind == OC_NODE_CHOICE)
        return oc_evaluate(e, node->children[truth ? 1 : 2], scope);
    return truth == (node->kind == OC_NODE_OR) ? first : oc_evaluate(e, node->children[1], scope);
}

static const oc_term *look_up(const char *name, const oc_scope *scope)
{
    while (scope && scope->name != name)
        scope = scope->outer;
    g_assert(scope); /* linking has found every name */
    return scope->term;
}

static const oc_term *dispatch(oc_evaluation *e, const oc_node *node, const oc_scope *scope)
{
    switch (node->kind) {
    case OC_NODE_CONSTANT:
        return node->constant;
    case OC_NODE_NAME:
    case OC_NODE_CALL:
        return node->function ? call(e, node, scope) : look_up(node->name, scope);
    case OC_NODE_COMPREHENSION:
        return comprehend(e, node, scope);
    case OC_NODE_CHOICE:
    case OC_NODE_AND:
    case OC_NODE_OR:
    case OC_NODE_NOT:
        return branch(e, node, scope);
    default:
        break;
    }
    const oc_term *parts = evaluate_items(e, node, scope, OC_TERM_LIST);
    if (!parts || node->kind == OC_NODE_LIST)
        return parts;
    if (node->kind == OC_NODE_ATTRIBUTE)
        return oc_attribute(e, parts->items[0], node->name);
    if (node->kind == OC_NODE_OPERATOR)
        return oc_operate(e, node->sign, parts->items[0], parts->items[1]);
    return subscript(e, parts);
}

const oc_term *oc_evaluate(oc_evaluation *e, const oc_node *node, const oc_scope *scope)
{
    if (e->validity != OC_VALID)
        return NULL;
    e->place = node->place;
    if (e->depth >= DEEPEST)
        return oc_halt(e, OC_RULE_FAULT, "calls are nested too deeply");
    if (++e->steps > MOST_STEPS)
        return oc_halt(e, OC_UNDECIDED, "the rule takes too many steps");
    e->depth++;
    const oc_term *term = dispatch(e, node, scope);
    e->depth--;
    return e->validity == OC_VALID ? oc_bounded(e, term) : NULL;
}
