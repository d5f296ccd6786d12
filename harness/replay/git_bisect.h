/* `check --git-bisect`: the exit codes that `git bisect run` reads. It takes any code from 1 to 127
 * but 125 for a bad commit, so no error may end in one of those. */
#pragma once

#include "harness/cli.h"
#include "harness/commands/operand.h"

/* --git-bisect and --invert. */
extern const GOptionEntry oc_git_bisect_options[];

bool oc_git_bisect_was_asked_for(void);
oc_exit oc_git_bisect_check(const oc_operand *operand, GError **error);

/* The program's exit code: 255, which stops git, for an error in a command line that looks meant
 * for it, even one too mistyped to parse. */
int oc_git_bisect_guard(char **argv, int code);
