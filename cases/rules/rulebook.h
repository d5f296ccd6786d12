/* The rules of a run: read from files, checked, and fitted to the operators of a catalog. Once
 * fitted, a rulebook does not change, and threads may share it. */
#pragma once

#include "cases/model/catalog.h"
#include "cases/rules/evaluate.h"

typedef struct {
    oc_place place;
    const char **operators; /* ends with NULL */
    int clause_count;
    oc_clause *clauses; /* with templates written out */
} oc_rule;

/* How one operator uses a rule, its own or that of the operator that it is a form of. */
typedef struct {
    const oc_op *op;
    const oc_rule *rule;
    int *parameter_of; /* for each clause, the parameter that it governs, or -1 */
    bool is_in_place, is_copy, is_foreach;
    bool may_be_loose; /* the rule says of some output that its values are not unique */
} oc_op_rule;

typedef struct oc_rulebook oc_rulebook;

/* `paths` are files, or folders of *.rules files, and end with NULL. A later rule for an operator
 * wins over an earlier one. Errors read "FILE:LINE: ...". */
oc_rulebook *oc_rulebook_read(const char *const *paths, GError **error);
/* The shipped rules, then the user's `paths`, then the text of `learnt` ones, which is optional.
 * With NULL for `paths`, the prelude is all that comes before that text. */
oc_rulebook *oc_rulebook_read_shipped(const char *const *paths, const char *learnt, GError **error);
void oc_rulebook_free(oc_rulebook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_rulebook, oc_rulebook_free)

/* The catalog must outlive the rulebook's use. */
void oc_rulebook_fit(oc_rulebook *book, const oc_catalog *catalog);
/* Fails where a rule of this file or folder can serve none of the operators that it names, or
 * governs a parameter that none of them has. Needs a catalog with every overload. */
bool oc_rulebook_check_file(const oc_rulebook *book, const oc_catalog *catalog, const char *path,
                            GError **error);

/* NULL for an operator without a rule, and without a book. */
const oc_op_rule *oc_rulebook_find(const oc_rulebook *book, const char *op);
/* An operator of the fitted catalog, with or without a rule; or NULL. */
const oc_op *oc_rulebook_find_op(const oc_rulebook *book, const char *op);
/* False for NULL. */
bool oc_rule_is_learnt(const oc_op_rule *fitted);
/* "unary" for a rule in unary.rules. */
char *oc_rule_family(const oc_rule *rule);
