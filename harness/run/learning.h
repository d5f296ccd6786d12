/* Lets cases/learn/ ask the PyTorch under test. */
#pragma once

#include "cases/generate/seeds.h"
#include "harness/run/subject.h"

/* The text of a rule file for those of `ops` that have no rule. PyTorch's own operators need
 * seeds for that. `seeds` is optional. */
char *oc_learn_rules(const oc_subject *subject, const GPtrArray *ops, const oc_seeds *seeds,
                     GError **error);

/* See cases/learn/relatives.h. */
GPtrArray *oc_learn_relatives(const oc_subject *subject, const GPtrArray *examples, GError **error);
