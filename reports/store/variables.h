/* The environment variables that a run stores. Databases and reports get published, so these are
 * listed by name: each is known to affect results, and holds a switch or a number, never a path,
 * an address or a credential. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

bool oc_variable_is_stored(const char *name);
/* Removes all others from the settings of a run. */
void oc_variables_filter(json_t *settings);

/* Whether a value of --config is a switch or a number, and so cannot name a program. */
bool oc_config_is_inert(const json_t *value);
