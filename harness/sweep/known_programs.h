/* The reduced programs of a timed sweep's findings. A program that contains one which keeps failing
 * would most likely cost a reduction and tell nothing new. Threads may share the list. */
#pragma once

#include "cases/model/catalog.h"
#include "oracles/findings/finding.h"

typedef struct oc_known_programs oc_known_programs;

oc_known_programs *oc_known_programs_new(const oc_catalog *catalog);
void oc_known_programs_free(oc_known_programs *known);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_known_programs, oc_known_programs_free)

/* Notes that a program was reduced to this case. */
void oc_known_programs_add(oc_known_programs *known, const oc_case *reduced,
                           const oc_finding *finding);

/* Whether to leave the program out. One that is not left out counts as tried. */
bool oc_known_programs_rule_out(oc_known_programs *known, const oc_case *program);

/* Whether a finding is worth its reduction. It is not if a known program explains it. Else wrong
 * values always are; of the findings with one other symptom, such as an error from one line, only
 * the first few and then a share. */
bool oc_known_programs_want(oc_known_programs *known, const oc_finding *finding);
