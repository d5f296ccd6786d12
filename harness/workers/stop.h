/* The request to stop, from a signal or a deadline. Every wait on a child process ends with it. */
#pragma once

#include <stdbool.h>

/* Makes SIGINT and SIGTERM a request to stop. A second one ends the program at once. */
void oc_stop_on_signals(void);
void oc_stop_request(void);
/* Lets work go on after a deadline. A signal stands. No other thread may be at work. */
void oc_stop_withdraw(void);
bool oc_stop_was_requested(void);
bool oc_stop_was_signalled(void);
/* Readable once a stop is requested; -1 before oc_stop_on_signals. */
int oc_stop_descriptor(void);
