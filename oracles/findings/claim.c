#include "oracles/findings/claim.h"

#include "oracles/lanes/respelling.h"

#include <string.h>

const char *const oc_role_names[] = {"output", "input", "gradient"};

/* The sentences are frozen: baselines hold a hash of them, and old databases are read by them. */
const oc_check_info oc_checks[OC_CHECK_COUNT] = {
    [OC_CHECK_INVARIANT] = {"invariant", OC_KIND_VALUE, "$a at place $w of $s"},
    [OC_CHECK_SORTED_VALUES] = {"sorted_values", OC_KIND_VALUE, "$a at place $w once sorted"},
    [OC_CHECK_MAGNITUDES] = {"magnitudes", OC_KIND_VALUE, "$a in magnitude at $w"},
    [OC_CHECK_VALUES] = {"values", OC_KIND_VALUE, "$a at $w$r"},
    [OC_CHECK_RESULT] = {"result", OC_KIND_VALUE, "$a"},
    [OC_CHECK_OVERRUN] = {"overrun", OC_KIND_OVERRUN, "writes within a buffer of $a bytes",
                          "$a byte$p changed outside it, the nearest at offset $w"},
    [OC_CHECK_UNWRITTEN] = {"unwritten", OC_KIND_UNINITIALIZED, "every element written",
                            "$a of $s never written, the first at row-major index $w"},
    [OC_CHECK_GUARD_MISSING] = {"guard_missing", OC_KIND_GUARD_MISSING, "$a at $w"},
    [OC_CHECK_SCHEMA_ALIAS] = {"schema_alias", OC_KIND_ALIAS, "new storage, as the schema says",
                               "the storage of '$s'"},
    [OC_CHECK_ALIAS] = {"alias", OC_KIND_ALIAS, "the storage of input $a|new storage"},
    [OC_CHECK_SCHEMA_WRITE] = {"schema_write", OC_KIND_MUTATION,
                               "'$s' is unchanged, as the schema says", "'$s' has new $a"},
    [OC_CHECK_INPUT_METADATA] = {"input_metadata", OC_KIND_MUTATION, "input $i ends as $a"},
    [OC_CHECK_INPUT_WRITE] = {"input_write", OC_KIND_MUTATION, "input $i is $a"},
    [OC_CHECK_OUTPUT_CONSTRAINT] = {"output_constraint", OC_KIND_SIZE, "$a",
                                    "the $s $a, which does not hold"},
    [OC_CHECK_SIZE] = {"size", OC_KIND_SIZE, "size $a"},
    [OC_CHECK_DTYPE] = {"dtype", OC_KIND_DTYPE, "dtype $a"},
    [OC_CHECK_IS_TENSOR] = {"is_tensor", OC_KIND_STRUCTURE, "a tensor as output $i", "$a"},
    [OC_CHECK_IS_NONE] = {"is_none", OC_KIND_STRUCTURE, "None as output $i", "$a"},
    [OC_CHECK_LENGTH] = {"length", OC_KIND_STRUCTURE, "$a item$p"},
    [OC_CHECK_STRUCTURE] = {"structure", OC_KIND_STRUCTURE, "$a"},
    [OC_CHECK_STORAGE] = {"storage", OC_KIND_BUFFER_SIZE, "a storage of at least $a elements",
                          "a storage of $a elements"},
    [OC_CHECK_RECEIVED] = {"received", OC_KIND_STRIDE, "$s receives $a"},
    [OC_CHECK_STRIDES] = {"strides", OC_KIND_STRIDE, "strides $a"},
    [OC_CHECK_OFFSET] = {"offset", OC_KIND_OFFSET, "offset $a"},
    [OC_CHECK_CRASH] = {"crash", OC_KIND_CRASH, "a result or an error", "$a"},
    [OC_CHECK_HANG] = {"hang", OC_KIND_HANG, "a result or an error", "$a"},
    [OC_CHECK_INPUT_CONSTRAINT] = {"input_constraint", OC_KIND_REJECTS, "$a",
                                   "the $s $a, which does not hold"},
    [OC_CHECK_BACKWARD] = {"backward", OC_KIND_REJECTS, "gradients", "$a"},
    [OC_CHECK_REJECTS] = {"rejects", OC_KIND_REJECTS, "$a"},
    [OC_CHECK_PRECONDITION] = {"precondition", OC_KIND_DATA_DEPENDENT,
                               "a trace that asserts what a valid call needs",
                               "tracing demands $a"},
    [OC_CHECK_QUESTION] = {"question", OC_KIND_DATA_DEPENDENT, "a trace that asks nothing",
                           "tracing demands $a"},
    [OC_CHECK_PIN] = {"pin", OC_KIND_GUARD_LEAK, "no guard against $w", "guard $a"},
    [OC_CHECK_GUARD_LEAK] = {"guard_leak", OC_KIND_GUARD_LEAK, "no guard against $w", "guard $a"},
    [OC_CHECK_PATH_VALUES] = {"path_values", OC_KIND_PATH, "the same values", "other values"},
    [OC_CHECK_PATH] = {"path", OC_KIND_PATH, "$a"},
    [OC_CHECK_ACCEPTS] = {"accepts", OC_KIND_ACCEPTS, "$a"},
    [OC_CHECK_OVERWRITTEN] = {"overwritten", OC_KIND_VALUE, "a result that keeps its values",
                              "a result that a later call overwrites"},
    [OC_CHECK_LATER_CALL] = {"later_call", OC_KIND_VALUE, "$a in a later call"},
    [OC_CHECK_DERIVATIVE] = {"derivative", OC_KIND_VALUE, "by finite differences: $a in entry $w",
                             "$a in entry $w"},
    [OC_CHECK_NO_DERIVATIVE] = {"no_derivative", OC_KIND_REJECTS, "a derivative", "$a"},
};

/* Where eager is one of the suspects, each side says whose answer it is. */
static GString *name_side(const oc_claim *claim, bool is_observed)
{
    bool is_of_lane = is_observed != claim->blames_eager;
    g_autofree char *words = is_of_lane ? oc_respelling_in_words(claim->respelling) : NULL;
    GString *text = g_string_new(words);
    if (claim->blames_eager && is_observed)
        g_string_append(text, claim->respelling ? "as written" : "in eager");
    return text->len ? g_string_append(text, ": ") : text;
}

char *oc_claim_print(const oc_claim *claim, bool is_observed)
{
    const oc_check_info *check = &oc_checks[claim->check];
    const char *answer = is_observed ? claim->observed : claim->expected;
    const char *at = is_observed && check->observed ? check->observed : check->expected;
    if (!answer && strchr(at, '|'))
        at = strchr(at, '|') + 1;
    GString *text = name_side(claim, is_observed);
    for (; *at && *at != '|'; at++) {
        if (*at != '$')
            g_string_append_c(text, *at);
        else if (*++at == 'i')
            g_string_append_printf(text, "%d", claim->index);
        else if (*at == 'p')
            g_string_append(text, g_strcmp0(answer, "1") ? "s" : "");
        else if (*at != 'r')
            g_string_append(text, *at == 'a' ? answer : *at == 'w' ? claim->place : claim->subject);
        else if (claim->role != OC_ROLE_OUTPUT)
            g_string_append_printf(text, " of %s %d", oc_role_names[claim->role], claim->index);
    }
    return g_string_free(text, false);
}

char *oc_claim_integer(int64_t integer)
{
    return g_strdup_printf("%" G_GINT64_FORMAT, integer);
}

char *oc_claim_integers(const int64_t *integers, int count)
{
    GString *text = g_string_new(NULL);
    oc_ints_print(text, integers, count);
    return g_string_free(text, false);
}

char *oc_claim_position(const oc_layout *layout, int64_t index)
{
    g_autofree int64_t *coordinates = g_new(int64_t, layout->rank);
    for (int dim = layout->rank - 1; dim >= 0; index /= layout->size[dim--])
        coordinates[dim] = index % layout->size[dim];
    return oc_claim_integers(coordinates, layout->rank);
}
