/* What a finding asserts, as data. Judges fill in a claim, the store keeps it, a repro script tests
 * it, and claim.c alone puts it into words. A new check is a constant here and a row there. */
#pragma once

#include "oracles/protocol/observation.h"

typedef enum {
    /* In the order of listings: silent wrong answers first. */
    OC_KIND_VALUE,
    OC_KIND_OVERRUN,
    OC_KIND_UNINITIALIZED,
    OC_KIND_GUARD_MISSING,
    OC_KIND_ALIAS,
    OC_KIND_MUTATION,
    OC_KIND_SIZE,
    OC_KIND_DTYPE,
    OC_KIND_STRUCTURE,
    OC_KIND_BUFFER_SIZE,
    OC_KIND_STRIDE,
    OC_KIND_OFFSET,
    OC_KIND_CRASH,
    OC_KIND_HANG,
    OC_KIND_REJECTS,
    OC_KIND_DATA_DEPENDENT,
    OC_KIND_GUARD_LEAK,
    OC_KIND_PATH,
    OC_KIND_ACCEPTS,
    OC_KIND_COUNT,
} oc_kind;

typedef enum {
    OC_CHECK_NONE, /* a finding that was read from a baseline */
    OC_CHECK_INVARIANT,
    OC_CHECK_SORTED_VALUES,
    OC_CHECK_MAGNITUDES,
    OC_CHECK_VALUES,
    OC_CHECK_RESULT, /* as a whole, such as a returned number */
    OC_CHECK_OVERRUN,
    OC_CHECK_UNWRITTEN,
    OC_CHECK_GUARD_MISSING,
    OC_CHECK_SCHEMA_ALIAS,
    OC_CHECK_ALIAS,
    OC_CHECK_SCHEMA_WRITE,
    OC_CHECK_INPUT_METADATA,
    OC_CHECK_INPUT_WRITE,
    OC_CHECK_OUTPUT_CONSTRAINT,
    OC_CHECK_SIZE,
    OC_CHECK_DTYPE,
    OC_CHECK_IS_TENSOR,
    OC_CHECK_IS_NONE,
    OC_CHECK_LENGTH,
    OC_CHECK_STRUCTURE,
    OC_CHECK_STORAGE,
    OC_CHECK_RECEIVED,
    OC_CHECK_STRIDES,
    OC_CHECK_OFFSET,
    OC_CHECK_CRASH,
    OC_CHECK_HANG,
    OC_CHECK_INPUT_CONSTRAINT,
    OC_CHECK_BACKWARD,
    OC_CHECK_REJECTS,
    OC_CHECK_PRECONDITION,
    OC_CHECK_QUESTION,
    OC_CHECK_PIN, /* a guard that fixes a size */
    OC_CHECK_GUARD_LEAK,
    OC_CHECK_PATH_VALUES,
    OC_CHECK_PATH,
    OC_CHECK_ACCEPTS,
    /* New checks go here, where reports/store/old_claims.c does not look for them. */
    OC_CHECK_OVERWRITTEN,
    OC_CHECK_LATER_CALL,
    OC_CHECK_DERIVATIVE,
    OC_CHECK_NO_DERIVATIVE,
    OC_CHECK_COUNT,
} oc_check;

/* Its texts are NULL where the check has no use for them. */
typedef struct {
    oc_check check;
    char *expected, *observed; /* the two answers, such as "1.5", "[2,3]", "f32" or an error */
    char *place;               /* where they differ: a position in a tensor, or values of sizes */
    char *subject;             /* such as an invariant, a parameter or a receiving operator */
    oc_role role;
    int index;         /* among the tensors of that role */
    bool is_alternate; /* only the lane's second way of running shows it */
    char *respelling;  /* of the lane's run; see lanes/respelling.h */
    bool blames_eager; /* `observed` is eager's answer to the case, and `expected` the lane's */
} oc_claim;

typedef struct {
    const char *name; /* as stored */
    oc_kind kind;
    /* The sentences of the two sides. $a is the side's answer, $p "s" unless that is 1, $w the
     * place, $s the subject, $i the index, and $r the role and index of any tensor but an output.
     * What follows a | is said where there is no answer. */
    const char *expected, *observed; /* `observed` is NULL where it is the same */
} oc_check_info;

extern const oc_check_info oc_checks[OC_CHECK_COUNT];
extern const char *const oc_role_names[OC_ROLE_GRADIENT + 1];

/* The sentence for what was observed, or for what was expected. */
char *oc_claim_print(const oc_claim *claim, bool is_observed);
/* An answer or a place, as a claim holds it. */
char *oc_claim_integer(int64_t integer);
char *oc_claim_integers(const int64_t *integers, int count);
/* The coordinates of the element with this row-major index. */
char *oc_claim_position(const oc_layout *layout, int64_t index);
