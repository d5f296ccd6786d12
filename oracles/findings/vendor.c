#include "oracles/findings/vendor.h"

#include "cases/base/globs.h"
#include "oracles/findings/finding.h"

#include <string.h>

static const char *const aspect_names[OC_ASPECT_COUNT] = {"supported", "tolerance", "strides"};

json_t *oc_declaration_to_json(const oc_declaration *d)
{
    return json_pack("{si ss ss ss sb sf sf ss}", "line", d->line, "about", aspect_names[d->aspect],
                     "op", d->glob, "dtype",
                     d->dtype == OC_ANY_DTYPE ? "*" : oc_dtype_describe((oc_dtype)d->dtype)->name,
                     "yes", d->is_yes, "rtol", d->relative, "atol", d->absolute, "reason",
                     d->reason);
}

GArray *oc_declarations_from_json(const json_t *stored)
{
    GArray *declarations = g_array_new(false, false, sizeof(oc_declaration));
    for (size_t i = 0; i < json_array_size(stored); i++) {
        oc_declaration d;
        const char *about, *glob, *dtype_name, *reason;
        int is_yes, aspect;
        oc_dtype dtype;
        if (json_unpack(json_array_get(stored, i), "{si ss ss ss sb sF sF ss}", "line", &d.line,
                        "about", &about, "op", &glob, "dtype", &dtype_name, "yes", &is_yes, "rtol",
                        &d.relative, "atol", &d.absolute, "reason", &reason) ||
            (aspect = oc_name_index(aspect_names, OC_ASPECT_COUNT, about)) < 0)
            continue;
        d.aspect = (oc_aspect)aspect;
        d.glob = g_intern_string(glob);
        d.reason = g_intern_string(reason);
        d.dtype = oc_dtype_from_name(dtype_name, &dtype) ? (int)dtype : OC_ANY_DTYPE;
        d.is_yes = is_yes;
        g_array_append_val(declarations, d);
    }
    return declarations;
}

bool oc_declaration_covers(const oc_declaration *declaration, const char *op)
{
    g_autofree char *name = g_ascii_strdown(op, -1);
    /* A file may have a line for each of a thousand operators. */
    if (strncmp(name, declaration->glob, strcspn(declaration->glob, "*?")) != 0)
        return false;
    g_autoptr(oc_globs) globs = oc_globs_parse(declaration->glob);
    return oc_globs_match(globs, name);
}

static size_t precision_of(const oc_declaration *declaration)
{
    size_t letters = 0;
    for (const char *at = declaration->glob; *at; at++)
        letters += *at != '*';
    return 2 * letters + (declaration->dtype != OC_ANY_DTYPE);
}

const oc_declaration *oc_declarations_find(const GArray *declarations, oc_aspect aspect,
                                           const char *op, oc_dtype dtype)
{
    const oc_declaration *best = NULL;
    for (guint i = 0; declarations && i < declarations->len; i++) {
        const oc_declaration *d = &g_array_index(declarations, oc_declaration, i);
        if (d->aspect == aspect && (d->dtype == OC_ANY_DTYPE || d->dtype == (int)dtype) &&
            (!best || precision_of(d) > precision_of(best)) && oc_declaration_covers(d, op))
            best = d;
    }
    return best;
}
