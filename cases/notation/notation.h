/* The one-line spelling of a case, which docs/cases.md defines. Printing then parsing gives the
 * same case. */
#pragma once

#include "cases/base/error.h"
#include "cases/model/case.h"

/* Errors read "COLUMN: expected ...", so that a caller can put "FILE:LINE:" in front. */
oc_case *oc_case_parse(const char *text, GError **error);
/* One literal with no call or name in it, such as "[1, 2.5, None]". */
oc_value *oc_value_parse(oc_arena *arena, const char *text, GError **error);

char *oc_case_print(const oc_case *c);
void oc_value_print(GString *out, const oc_value *value);
/* The shortest spelling that reads back exactly, as Python's repr: "0.1", "2.0", "-inf", "nan". */
void oc_real_print(GString *out, double real);

/* Whether the case keeps to the documented limits, which oc_case_parse enforces. */
bool oc_case_check_limits(const oc_case *c, GError **error);
