#include "cases/rules/apply.h"
#include "cases/rules/domain.h"
#include "cases/rules/fit.h"

#include <string.h>

/* Feature 0 is the mood of the case. Each parameter then has two for choices and one for layout. */
enum { CHOICE_FEATURES = 2, FEATURES_PER_PARAMETER = 3 };

const oc_term *oc_parameter_widen(oc_arena *arena, const oc_parameter *parameter,
                                  const oc_term *term)
{
    if (parameter->type == OC_TYPE_BOOL && term->kind == OC_TERM_INT)
        return oc_term_bool(term->integer);
    if (!parameter->is_list || !oc_term_is_real(term))
        return term;
    oc_term *list = oc_term_new(arena, OC_TERM_LIST, parameter->length);
    for (int i = 0; i < list->count; i++)
        list->items[i] = term;
    return list;
}

const oc_term *oc_parameter_default(oc_arena *arena, const oc_parameter *parameter)
{
    if (!parameter->default_value)
        return NULL;
    return oc_parameter_widen(arena, parameter,
                              oc_term_from_literal(arena, parameter->default_value));
}

static void start_parameter(oc_drawing *drawing, const oc_parameter *parameter, int position)
{
    drawing->next_feature = 1 + position * FEATURES_PER_PARAMETER;
    drawing->features_left = CHOICE_FEATURES;
    drawing->layout_feature = drawing->next_feature + CHOICE_FEATURES;
    drawing->is_written = parameter->is_written;
}

static void refuse(oc_evaluation *e, const oc_clause *clause)
{
    e->place = clause->place;
    oc_halt(e, e->read_values ? OC_INVALID_VALUES : OC_INVALID, "%.*s",
            (int)strcspn(clause->text, "\n"), clause->text);
}

static void govern(oc_evaluation *e, const oc_clause *clause, const oc_term *domain,
                   const oc_parameter *parameter, const oc_term **argument)
{
    e->place = clause->place;
    if (!*argument)
        *argument = oc_domain_draw_for(e, domain, parameter);
    else if (oc_domain_allows(e, domain, *argument))
        return;
    else if (oc_domain_serves(domain, parameter))
        refuse(e, clause);
    else
        oc_halt(e, OC_UNDECIDED, "the rule does not cover this type of '%s'", parameter->name);
}

static void govern_values(oc_evaluation *e, const oc_term *owner, const oc_term *domain)
{
    if (owner->kind == OC_TERM_LIST)
        for (int i = 0; i < owner->count; i++)
            govern_values(e, owner->items[i], domain);
    else if (owner->kind == OC_TERM_TENSOR && e->drawing && owner->integer >= 0)
        oc_tensor_draw_values(e, owner->tensor, domain);
    else if (owner->kind == OC_TERM_TENSOR)
        oc_tensor_check_values(e, owner, domain);
}

/* Any bool goes. Otherwise only the default is known to be valid. */
static void settle_ungoverned(oc_evaluation *e, const oc_parameter *parameter,
                              const oc_term **argument)
{
    bool is_placement = oc_parameter_is_placement(parameter);
    bool is_flag = parameter->type == OC_TYPE_BOOL && !parameter->is_list && !is_placement;
    const oc_term *usual = oc_parameter_default(e->arena, parameter);
    if (!*argument && is_flag)
        *argument = oc_term_bool(oc_rng_percent(e->drawing->rng, 50));
    else if (!*argument)
        *argument = usual ? usual : &oc_none;
    const oc_term *given = *argument;
    if (is_flag || (usual && oc_term_equal(given, usual)))
        return;
    bool is_ordinary = given->kind == OC_TERM_NONE || oc_term_equal(given, &oc_false) ||
                       g_strcmp0(given->text, "strided") == 0 ||
                       (given->text && g_str_has_prefix(given->text, e->device));
    if (!is_placement || !is_ordinary)
        oc_halt(e, OC_UNDECIDED, "the rule says nothing of '%s'", parameter->name);
}

oc_term *oc_output_new(oc_arena *arena, const oc_term *dtype, const oc_term *size)
{
    oc_term *output = oc_term_new(arena, OC_TERM_OUTPUT, OC_OUTPUT_FIELDS);
    for (int i = 0; i < OC_OUTPUT_FIELDS; i++)
        output->items[i] = &oc_none;
    output->items[OC_OUTPUT_DTYPE] = dtype;
    output->items[OC_OUTPUT_SIZE] = size;
    return output;
}

static void check_output(oc_evaluation *e, const oc_term *output)
{
    const oc_term *dtype = output->items[OC_OUTPUT_DTYPE], *size = output->items[OC_OUTPUT_SIZE];
    if (dtype->kind != OC_TERM_DTYPE && dtype->kind != OC_TERM_CONSTANT &&
        dtype->kind != OC_TERM_UNKNOWN)
        oc_halt_expecting(e, "the dtype of an output", dtype);
    if (size->kind != OC_TERM_LIST && size->kind != OC_TERM_UNKNOWN)
        oc_halt_expecting(e, "the size of an output", size);
    for (int d = 0; d < size->count; d++) {
        const oc_term *length = size->items[d];
        if (!oc_term_is_integer(length) && length->kind != OC_TERM_UNKNOWN)
            oc_halt_expecting(e, "the size of an output", length);
        else if (length->integer < 0 || d >= OC_MAX_RANK)
            oc_halt(e, OC_INVALID, "an output would have an impossible size");
    }
}

static const oc_term *as_result(oc_evaluation *e, const oc_term *term)
{
    if (term->kind == OC_TERM_TENSOR)
        return oc_output_new(e->arena, oc_attribute(e, term, "dtype"),
                             oc_attribute(e, term, "size"));
    if (term->kind == OC_TERM_OUTPUT)
        check_output(e, term);
    else if (term->kind > OC_TERM_OUTPUT)
        oc_halt_expecting(e, "an output, as out(...) makes", term);
    if (term->kind != OC_TERM_LIST)
        return term;
    oc_term *list = oc_term_new(e->arena, OC_TERM_LIST, term->count);
    for (int i = 0; i < term->count; i++)
        list->items[i] = as_result(e, term->items[i]);
    return list;
}

static const oc_term *predict(oc_evaluation *e, const oc_clause *clause, const oc_scope *scope)
{
    const oc_term *returns = oc_evaluate(e, clause->expression, scope);
    if (returns)
        returns = as_result(e, returns);
    if (e->validity == OC_UNDECIDED) { /* the arguments are valid all the same */
        e->validity = OC_VALID;
        return &oc_unknown;
    }
    return e->validity == OC_VALID ? returns : NULL;
}

static const oc_scope *run_clause(oc_evaluation *e, const oc_clause *clause, const oc_scope *scope,
                                  const oc_parameter *parameter, const oc_term **argument)
{
    /* A parameter that this overload lacks is None, so that one rule can serve several. */
    bool is_absent = clause->kind == OC_CLAUSE_IN && !parameter;
    if (clause->kind == OC_CLAUSE_PREFER && !e->drawing)
        return scope;
    const oc_term *term = is_absent ? &oc_none : oc_evaluate(e, clause->expression, scope);
    if (!term)
        return scope;
    if (parameter) {
        govern(e, clause, term, parameter, argument);
        term = *argument;
    } else if (clause->kind == OC_CLAUSE_VALUES) {
        oc_node owner = {OC_NODE_NAME, clause->place, .name = clause->names[0]};
        govern_values(e, oc_evaluate(e, &owner, scope), term);
    } else if (!clause->names && !oc_is_true(e, term)) {
        refuse(e, clause);
    }
    if (clause->kind != OC_CLAUSE_IN && clause->kind != OC_CLAUSE_LET)
        return scope;
    return oc_arena_copy(e->arena, &(oc_scope){clause->names[0], term, scope}, sizeof(oc_scope));
}

const oc_term *oc_rule_run_clauses(const oc_op_rule *fitted, const oc_parameter *parameters,
                                   oc_evaluation *e, const oc_term **arguments)
{
    const oc_rule *rule = fitted->rule;
    bool *is_governed = oc_arena_array(e->arena, bool, fitted->op->parameter_count);
    const oc_scope *scope = NULL;
    const oc_term *result = &oc_unknown;
    for (int i = 0; i < rule->clause_count && e->validity == OC_VALID; i++) {
        const oc_clause *clause = &rule->clauses[i];
        int p = fitted->parameter_of[i];
        if (p >= 0 && e->drawing)
            start_parameter(e->drawing, &parameters[p], p);
        if (clause->kind == OC_CLAUSE_RETURN)
            result = predict(e, clause, scope);
        else
            scope = run_clause(e, clause, scope, p < 0 ? NULL : &parameters[p],
                               p < 0 ? NULL : &arguments[p]);
        if (p >= 0)
            is_governed[p] = true;
        if (e->drawing)
            e->drawing->features_left = 0;
    }
    e->place = rule->place;
    for (int p = 0; p < fitted->op->parameter_count && e->validity == OC_VALID; p++)
        if (!is_governed[p] && !oc_parameter_is_out(&parameters[p]))
            settle_ungoverned(e, &parameters[p], &arguments[p]);
    return e->validity == OC_VALID ? result : NULL;
}
