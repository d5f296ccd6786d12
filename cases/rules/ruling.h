/* What the rules say of a case, with no PyTorch: whether it is valid, and what it returns. */
#pragma once

#include "cases/rules/rulebook.h"

typedef struct {
    oc_arena *arena;
    oc_validity validity;
    const char *reason; /* "FILE:LINE: ..." unless the case is valid or has no rule */
    bool depends_on_device;
    /* Whether some call has an output whose values are not unique, and whether a later call may
     * have read one. */
    bool has_loose_result, has_loose_step;
    bool returns_one_call; /* the case returns all that one call does, and nothing else */
    /* A list with a term for each return: an output, None, unknown, or a list of those. Empty where
     * nothing is known. */
    const oc_term *returns;
} oc_ruling;

/* Rules on the first `calls` calls, or on the whole case for 0. `device` is a type, such as "cpu".
 * A NULL book has no rules. */
oc_ruling *oc_rule_on(const oc_rulebook *book, const oc_case *c, int calls, const char *device);

/* Knows what the calls of a case really returned. */
typedef struct oc_witness oc_witness;
struct oc_witness {
    /* A tensor with the values of item `item` of a call's result, or of all of it for -1; or NULL.
     */
    oc_value *(*result_of)(oc_witness *witness, int call, int item, oc_arena *arena);
};

/* The same, with the values of computed arguments where they decide whether a result is unique. */
oc_ruling *oc_rule_on_witnessed(const oc_rulebook *book, const oc_case *c, int calls,
                                const char *device, oc_witness *witness);
void oc_ruling_free(oc_ruling *ruling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_ruling, oc_ruling_free)

/* The `index`th leaf of return `slot` if the rule knows it to be a tensor, else NULL. */
const oc_term *oc_ruling_output(const oc_ruling *ruling, int slot, int index);
/* Whether return `slot` is a buffer, a workspace or saved statistics. */
bool oc_ruling_is_auxiliary(const oc_ruling *ruling, int slot);
/* Whether return `slot` has unique values, which callers use; and whether its gradient must be
 * their derivative. Both hold where nothing is known. */
bool oc_ruling_promises(const oc_ruling *ruling, int slot);
bool oc_ruling_promises_derivative(const oc_ruling *ruling, int slot);
/* An output's `values`: "exact", "unspecified", "rounded", "any_order", "magnitude", or
 * "invariants" for a list of those. */
const char *oc_output_uniqueness(const oc_term *output);

/* Whether the rules call the case invalid, for its metadata or for its values. */
bool oc_ruling_refuses(const oc_ruling *ruling);

/* For one tensor, and for the inputs of a case together. A trial holds dozens of replies. */
enum { OC_BULKY_ELEMENTS = 200000, OC_BULKY_BYTES = 3 << 19 };

/* Whether a ruling's returns hold a bulky tensor, or hundreds of tensors. */
bool oc_returns_are_bulky(const oc_term *returns);
