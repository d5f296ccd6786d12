/* The man page and the bash completion. Both are made from the commands' option tables, when the
 * program is built, so neither can fall behind them. */
#pragma once

#include "harness/cli.h"

#include <stdio.h>

#define OC_PURPOSE "Finds where PyTorch's idea of an operator differs from what the operator does."

void oc_manual_print_page(FILE *stream, const oc_command *const *commands, size_t count);
void oc_manual_print_completion(FILE *stream, const oc_command *const *commands, size_t count);
