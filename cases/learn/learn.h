/* Learns what an operator without a rule takes, by changing one thing at a time in a call that
 * works. docs/learning.md has the method and its limits. */
#pragma once

#include "cases/learn/model.h"

/* `examples` is NULL or holds calls, as oc_value pointers. Without one that the kernel takes, it
 * starts from a guess that it does take. NULL where there is none of those either. */
oc_model *oc_learn(const oc_op *op, const GPtrArray *examples, oc_kernel *kernel);
/* From this example alone, or NULL. The knobs were only tried one at a time. */
oc_model *oc_learn_around(const oc_op *op, const oc_value *example, oc_kernel *kernel);

/* The model as a block of a rule file. NULL where the language cannot spell an argument. */
char *oc_model_print_rule(const oc_model *model);
