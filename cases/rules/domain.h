/* The two things that a domain does: say whether it allows a value, and draw one that it allows. */
#pragma once

#include "cases/model/catalog.h"
#include "cases/rules/evaluate.h"

/* Where only the values in a tensor are at fault, halts with OC_INVALID_VALUES. */
bool oc_domain_allows(oc_evaluation *e, const oc_term *domain, const oc_term *value);
/* NULL, after a halt, where the domain is empty. Needs `e->drawing`. */
const oc_term *oc_domain_draw(oc_evaluation *e, const oc_term *domain);
/* Draws only what the parameter's type can take. */
const oc_term *oc_domain_draw_for(oc_evaluation *e, const oc_term *domain,
                                  const oc_parameter *parameter);
/* Whether the domain has anything of the parameter's type. */
bool oc_domain_serves(const oc_term *domain, const oc_parameter *parameter);

bool oc_list_has(const oc_term *list, const oc_term *item);
/* Whether the values of a domain are lists. */
bool oc_domain_has_lists(const oc_term *domain);

/* The values of a tensor. `domain` allows each element, or the flat list of them all, or names a
 * property such as 'positive_definite'. */
const oc_term *oc_tensor_data(oc_evaluation *e, const oc_term *tensor);
void oc_tensor_check_values(oc_evaluation *e, const oc_term *tensor, const oc_term *domain);
void oc_tensor_draw_values(oc_evaluation *e, oc_tensor *tensor, const oc_term *domain);
