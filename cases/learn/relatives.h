/* The few cases with which one example call is tested at once: itself, and itself with one thing
 * changed that its kernel takes. */
#pragma once

#include "cases/learn/kernel.h"
#include "cases/notation/case_file.h"
#include "cases/rules/rulebook.h"

/* Replaces each of `examples`, which are oc_listed_case pointers that fit the catalog, by those
 * cases. A program has no relatives. Only one with dynamic sizes is compiled, unless there is none
 * or `compiles_static` asks for two with static sizes too. */
GPtrArray *oc_list_relatives(const GPtrArray *examples, const oc_catalog *catalog,
                             const oc_rulebook *rules, oc_kernel *kernel, bool compiles_static);
