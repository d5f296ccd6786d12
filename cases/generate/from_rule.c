#include "cases/generate/from_rule.h"

#include "cases/model/call.h"
#include "cases/rules/apply.h"

/* The planned features may be impossible together, so later attempts leave the plan. */
enum {
    MOOD_FEATURE = 0,
    SYSTEMATIC_ATTEMPTS = 6,
    WISHFUL_ATTEMPTS = 10,
    ATTEMPTS = 60,
    HASTY_ATTEMPTS = 4
};

static bool is_default(oc_arena *arena, const oc_parameter *parameter, const oc_term *argument)
{
    const oc_term *usual = oc_parameter_default(arena, parameter);
    return usual && usual->kind == argument->kind && oc_term_equal(usual, argument);
}

static oc_value *spell(oc_arena *arena, const oc_call_spec *spec, const oc_term **arguments)
{
    const oc_op *op = spec->fitted->op;
    oc_value **bound = oc_arena_array(arena, oc_value *, op->parameter_count);
    for (int p = 0; p < op->parameter_count; p++) {
        if (spec->given_terms && spec->given_terms[p])
            bound[p] = spec->given_values[p];
        else if (!is_default(arena, &op->parameters[p], arguments[p]) &&
                 !(bound[p] = oc_term_to_value(arena, arguments[p])))
            return NULL;
    }
    return oc_call_build(arena, op, bound);
}

oc_drawn_call oc_draw_call(oc_arena *arena, oc_rng *rng, const oc_call_spec *spec)
{
    int count = spec->fitted->op->parameter_count;
    const oc_term **arguments = oc_arena_array(arena, const oc_term *, count);
    for (int attempt = 0; attempt < (spec->is_hasty ? HASTY_ATTEMPTS : ATTEMPTS); attempt++) {
        rng->is_systematic &= attempt < SYSTEMATIC_ATTEMPTS;
        oc_drawing drawing = {rng, (oc_mood)oc_rng_feature(rng, MOOD_FEATURE, OC_MOOD_COUNT)};
        drawing.equal_size = oc_rng_between(rng, 2, 4);
        drawing.long_size = attempt < WISHFUL_ATTEMPTS ? spec->long_size : 0;
        drawing.wants_floats = spec->wants_floats && attempt < WISHFUL_ATTEMPTS;
        g_autoptr(oc_arena) scratch = oc_arena_new();
        oc_evaluation e = {scratch, &drawing, spec->device ? spec->device : "cpu"};
        for (int p = 0; p < count; p++)
            arguments[p] = spec->given_terms ? spec->given_terms[p] : NULL;
        const oc_term *returns = oc_rule_apply(spec->fitted, &e, arguments);
        if (returns || e.validity == OC_RULE_FAULT)
            oc_arena_adopt(arena, g_steal_pointer(&scratch));
        if (e.validity == OC_RULE_FAULT)
            return (oc_drawn_call){.fault = e.reason};
        if (returns)
            return (oc_drawn_call){spell(arena, spec, arguments), returns};
    }
    return (oc_drawn_call){0};
}
