#include "harness/feedback/breeding.h"

#include "cases/generate/programs/splice.h"

/* In percent. */
enum { SPLICES = 50, SPLICES_AT_A_PATCH = 10, CHANGES_AT_A_PATCH = 40 };
enum { SPLICING_ATTEMPTS = 8 };

/* One change keeps a case on its path. A new case of one of its operators tries other arguments. */
static oc_case *draw_relative(const oc_breeder *breeder, const oc_case *parent, oc_rng *rng)
{
    const oc_generator *generator = breeder->generator;
    oc_case *changed = !breeder->aims_at_patch || oc_rng_percent(rng, CHANGES_AT_A_PATCH)
                           ? oc_generate_descendant(generator, parent, rng)
                           : NULL;
    if (changed || !breeder->aims_at_patch)
        return changed;
    g_autoptr(GPtrArray) calls = oc_case_collect(parent, OC_VALUE_CALL);
    const oc_value *call = calls->pdata[oc_rng_below(rng, (int)calls->len)];
    const char *fault;
    return oc_generate(generator, oc_catalog_find(generator->catalog, call->text),
                       oc_rng_below(rng, G_MAXINT32), &fault);
}

/* Most lowerings are first reached by a single call, so those are spliced in too. */
static oc_case *draw_splice(const oc_breeder *breeder, const oc_case *parent, oc_track track,
                            oc_rng *rng)
{
    oc_case *c = NULL;
    for (int attempt = 0; !c && attempt < SPLICING_ATTEMPTS; attempt++) {
        g_autoptr(oc_case) other =
            breeder->draw_parent(breeder->pool, attempt % 2 ? track : OC_TRACK_KERNELS, rng);
        bool leads = oc_rng_percent(rng, 50);
        if (other)
            c = oc_splice(breeder->generator, leads ? other : parent, leads ? parent : other, rng);
    }
    return c;
}

oc_case *oc_breed(const oc_breeder *breeder, oc_track track, const char *flags, oc_rng *rng)
{
    g_autoptr(oc_case) parent = breeder->draw_parent(breeder->pool, track, rng);
    if (!parent)
        return NULL;
    bool splices = (track == OC_TRACK_PROGRAMS || track == OC_TRACK_HAZARDS) &&
                   oc_rng_percent(rng, breeder->aims_at_patch ? SPLICES_AT_A_PATCH : SPLICES);
    oc_case *c = splices ? draw_splice(breeder, parent, track, rng) : NULL;
    c = c ? c : draw_relative(breeder, parent, rng);
    /* A patch may be reached only under the parent's flags. */
    bool inherits = breeder->aims_at_patch && parent->flags;
    if (c)
        c->flags = oc_arena_text(c->arena, inherits ? parent->flags : flags);
    return c;
}
