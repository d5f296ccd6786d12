/* How a child process starts, and how it ended. */
#pragma once

#include <stdbool.h>

/* For g_spawn. The child leaves our session, since Ctrl-C is for the harness alone, and gets the
 * signal at `number` when we die. */
void oc_child_detach(void *number);
/* Whether users, schedulers or the kernel send this signal, and no faulty code raises it. */
bool oc_signal_is_from_outside(int number);
/* "killed by SIGSEGV" or "exited with status 1". */
char *oc_wait_status_print(int status);
