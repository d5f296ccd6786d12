#include "cases/generate/generator.h"

#include "cases/generate/from_rule.h"
#include "cases/generate/from_schema.h"
#include "cases/generate/from_seed.h"
#include "cases/generate/mutate.h"
#include "cases/notation.h"
#include "cases/rules/ruling.h"

/* One case in ten is broken on purpose. Those take no place in the systematic plan. */
enum { BROKEN_PERIOD = 10, ATTEMPTS = 8 };

static oc_case *draw_valid(const oc_generator *generator, const oc_op_rule *fitted, oc_dice *dice,
                           char **fault)
{
    g_autofree char *complaint = NULL;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        g_autoptr(oc_case) c = oc_case_new();
        oc_drawn_call drawn = oc_draw_call(c->arena, dice, &(oc_call_order){fitted});
        if (drawn.fault) {
            *fault = g_strdup(drawn.fault);
            return NULL;
        }
        if (!drawn.call)
            break;
        oc_case_append(c, NULL, drawn.call);
        /* Default values follow from a tensor's position, which is only known now. */
        g_autoptr(oc_ruling) ruling = oc_rule_on(generator->rules, c, 0, "cpu");
        if ((ruling->validity == OC_VALID || ruling->validity == OC_UNDECIDED) &&
            oc_case_check_limits(c, NULL))
            return g_steal_pointer(&c);
        g_free(complaint);
        complaint = g_strdup_printf("%s: refuses what the rule draws", ruling->reason);
    }
    g_autofree char *family = oc_rule_family(fitted->rule);
    *fault = complaint ? g_steal_pointer(&complaint)
                       : g_strdup_printf("%s.rules:%d: no valid arguments could be drawn", family,
                                         fitted->rule->place.line);
    return NULL;
}

/* NULL where no small change makes the case invalid. */
static oc_case *break_one_constraint(const oc_generator *generator, const oc_case *valid,
                                     oc_dice *dice)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        g_autoptr(oc_case) c = oc_case_copy(valid);
        oc_mutate_argument(c, dice);
        g_autoptr(oc_ruling) ruling = oc_rule_on(generator->rules, c, 0, "cpu");
        if (ruling->validity == OC_INVALID && oc_case_check_limits(c, NULL))
            return g_steal_pointer(&c);
    }
    return NULL;
}

oc_case *oc_generate(const oc_generator *generator, const oc_op *op, int64_t index,
                     const char **fault)
{
    /* Seeds take the even indices, and leave the odd ones the whole sequence of a run without. */
    if (oc_seeds_of(generator->seeds, op->name)) {
        oc_case *seeded = index % 2 ? NULL : oc_generate_from_seed(generator, op, index / 2);
        *fault = NULL;
        if (seeded)
            return seeded;
        index = index / 2 + (index % 2 ? 0 : G_MAXINT32);
    }
    const oc_op_rule *fitted = oc_rulebook_find(generator->rules, op->name);
    bool is_broken = fitted && index % BROKEN_PERIOD == BROKEN_PERIOD - 1;
    int64_t place_in_plan = fitted ? index - index / BROKEN_PERIOD : index;
    oc_dice dice =
        oc_dice_for(generator->seed, op->name, is_broken ? INT64_MAX - index : place_in_plan);
    g_autofree char *rule_fault = NULL;
    g_autoptr(oc_case) c = fitted ? draw_valid(generator, fitted, &dice, &rule_fault) : NULL;
    oc_case *broken = c && is_broken ? break_one_constraint(generator, c, &dice) : NULL;
    if (!c)
        c = oc_generate_from_schema(op, &dice);
    *fault = c ? oc_arena_text(c->arena, rule_fault) : NULL;
    return broken ? broken : g_steal_pointer(&c);
}
