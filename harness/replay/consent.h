/* What a run from elsewhere may not restore: code, files, variables, and flags that can name a
 * program. The user must repeat each on the command line, where it wins over what is stored. */
#pragma once

#include "reports/store/store.h"

/* Passes for the user's own run, and for another once the command leaves none of this to it.
 * Otherwise the error spells what to pass. `also_missing` is NULL or more options, spelled. */
bool oc_consent_check(const oc_run *run, const char *also_missing, GError **error);

/* These append words for a shell. An option comes after a space, and not at all without a value. */
void oc_spell_option(GString *line, const char *option, const char *value);
/* With a NULL option, the values are operands. */
void oc_spell_each(GString *line, const char *option, const json_t *values);
/* --load, --rules, --against and --config. */
void oc_spell_settings(GString *line, const json_t *settings);
/* NAME='value' and a space, for each stored variable. */
void oc_spell_variables(GString *line, const json_t *settings);
