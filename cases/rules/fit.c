#include "cases/rules/fit.h"

#include <string.h>

enum { UNFIT = G_MAXINT };

char *oc_packet_name(const char *op)
{
    const char *name = strchr(op, '.') + 1;
    return g_strndup(op, (size_t)(name - op) + strcspn(name, "."));
}

bool oc_parameter_is_placement(const oc_parameter *parameter)
{
    return parameter->type == OC_TYPE_LAYOUT || parameter->type == OC_TYPE_DEVICE ||
           (parameter->type == OC_TYPE_OTHER && parameter->is_optional) ||
           g_str_equal(parameter->name, "pin_memory");
}

/* Whether a rule that does not govern the parameter still serves its operator. */
static bool needs_no_clause(const oc_parameter *parameter)
{
    return parameter->default_value || oc_parameter_is_out(parameter) ||
           (oc_parameter_is_placement(parameter) && parameter->is_optional) ||
           (parameter->type == OC_TYPE_BOOL && !parameter->is_list);
}

static bool is_governed(const oc_op_rule *fitted, int parameter)
{
    for (int i = 0; i < fitted->rule->clause_count; i++)
        if (fitted->parameter_of[i] == parameter)
            return true;
    return false;
}

static void match_names(oc_op_rule *fitted)
{
    for (int i = 0; i < fitted->rule->clause_count; i++) {
        const oc_clause *clause = &fitted->rule->clauses[i];
        fitted->parameter_of[i] = -1;
        for (int n = 0; clause->kind == OC_CLAUSE_IN && clause->names[n]; n++) {
            int p = oc_op_find_parameter(fitted->op, clause->names[n]);
            if (p >= 0 && fitted->parameter_of[i] < 0 &&
                !oc_parameter_is_out(&fitted->op->parameters[p]))
                fitted->parameter_of[i] = p;
        }
    }
}

/* _foreach_ forms rename parameters, as `other` to `scalars`; those left over pair up in order. */
static void match_leftovers(oc_op_rule *fitted)
{
    for (int p = 0; p < fitted->op->parameter_count; p++)
        for (int i = 0; i < fitted->rule->clause_count; i++)
            if (fitted->rule->clauses[i].kind == OC_CLAUSE_IN && fitted->parameter_of[i] < 0 &&
                !is_governed(fitted, p) && !oc_parameter_is_out(&fitted->op->parameters[p]))
                fitted->parameter_of[i] = p;
}

static int count_misfits(const oc_op_rule *fitted)
{
    int misfits = 0;
    for (int i = 0; i < fitted->rule->clause_count; i++)
        misfits += fitted->rule->clauses[i].kind == OC_CLAUSE_IN && fitted->parameter_of[i] < 0;
    for (int p = 0; p < fitted->op->parameter_count; p++) {
        const oc_parameter *parameter = &fitted->op->parameters[p];
        if (is_governed(fitted, p) || oc_parameter_is_out(parameter) ||
            oc_parameter_is_placement(parameter))
            continue;
        if (!needs_no_clause(parameter))
            return UNFIT;
        misfits += 2;
    }
    return misfits;
}

static bool has_out(const oc_op *op)
{
    return op->parameter_count > 0 && oc_parameter_is_out(&op->parameters[op->parameter_count - 1]);
}

/* Lower is better. A rule for one overload serves no other, but may serve a form of any. */
static int rank(const oc_op_rule *fitted, const char *packet, bool is_form)
{
    int misfits = count_misfits(fitted);
    const char *overload = strrchr(fitted->op->name, '.');
    int best = UNFIT;
    for (const char **named = fitted->rule->operators; *named && misfits != UNFIT; named++) {
        size_t length = strlen(packet);
        if (strncmp(*named, packet, length) != 0 || ((*named)[length] && (*named)[length] != '.'))
            continue;
        const char *named_overload = *named + length;
        if (g_str_equal(named_overload, overload) && !is_form)
            return -1;
        if (!*named_overload)
            best = MIN(best, 4 * misfits + 1);
        else if (is_form)
            best = MIN(best, 4 * misfits + (g_str_has_prefix(overload, named_overload) ? 0 : 2));
    }
    return best;
}

static bool mentions_looseness(const oc_node *node, int depth)
{
    const oc_function *function = node->function;
    if (function && function->constructs == OC_TERM_OUTPUT) {
        const oc_term *values = node->children[OC_OUTPUT_VALUES]->constant;
        return !values || !oc_term_is_text(values, "exact");
    }
    for (int i = 0; i < node->count; i++)
        if (mentions_looseness(node->children[i], depth))
            return true;
    return function && function->body && depth > 0 && mentions_looseness(function->body, depth - 1);
}

static bool may_be_loose(const oc_rule *rule)
{
    enum { DEEPEST_DEF = 3 };
    for (int i = 0; i < rule->clause_count; i++)
        if (rule->clauses[i].kind != OC_CLAUSE_IN &&
            mentions_looseness(rule->clauses[i].expression, DEEPEST_DEF))
            return true;
    return false;
}

static const oc_op_rule *fit_packet(oc_arena *arena, GHashTable *by_packet, const char *packet,
                                    oc_op_rule form)
{
    const GPtrArray *rules = g_hash_table_lookup(by_packet, packet);
    bool is_form = form.is_in_place || form.is_copy || form.is_foreach || has_out(form.op);
    const oc_op_rule *best = NULL;
    int best_rank = UNFIT - 1;
    for (guint i = 0; rules && i < rules->len; i++) {
        form.rule = rules->pdata[i];
        form.parameter_of = oc_arena_array(arena, int, form.rule->clause_count);
        match_names(&form);
        if (form.is_foreach)
            match_leftovers(&form);
        int own_rank = rank(&form, packet, is_form);
        if (own_rank <= best_rank) {
            form.may_be_loose = may_be_loose(form.rule);
            best = oc_arena_copy(arena, &form, sizeof form);
            best_rank = own_rank;
        }
    }
    return best;
}

static bool remove_suffix(GString *name, const char *suffix)
{
    bool is_there = g_str_has_suffix(name->str, suffix);
    if (is_there)
        g_string_truncate(name, name->len - strlen(suffix));
    return is_there;
}

/* Takes one step from a form towards its base, as from add_ to add. */
static bool step_to_base(GString *packet, oc_op_rule *form)
{
    const oc_op *op = form->op;
    if (!form->is_in_place && op->parameter_count > 0 && op->parameters[0].is_written) {
        bool is_dunder = g_str_has_suffix(packet->str, "__");
        form->is_in_place =
            is_dunder ? g_string_replace(packet, ".__i", ".__", 1) : remove_suffix(packet, "_");
        if (form->is_in_place)
            return true;
    }
    if (g_string_replace(packet, "._foreach_", ".", 1))
        return form->is_foreach = true;
    return !form->is_copy && (form->is_copy = remove_suffix(packet, "_copy"));
}

const oc_op_rule *oc_rule_fit(oc_arena *arena, GHashTable *by_packet, const oc_op *op)
{
    g_autofree char *own = oc_packet_name(op->name);
    g_autoptr(GString) packet = g_string_new(own);
    oc_op_rule form = {op};
    const oc_op_rule *fitted;
    do
        fitted = fit_packet(arena, by_packet, packet->str, form);
    while (!fitted && step_to_base(packet, &form));
    return fitted;
}
