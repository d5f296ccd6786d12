/* The --seeds option of a run. */
#pragma once

#include "cases/generate/seeds.h"

extern const GOptionEntry oc_seeds_option[];

/* Without the option, takes the files of an earlier oc_seed_files_describe. */
void oc_seed_files_restore(const json_t *described);
/* Sets `*cases` to the oc_listed_case pointers of the files, or to NULL without the option. */
bool oc_seed_files_read(GPtrArray **cases, GError **error);
/* Names on stderr the seeds that this build cannot take, and fails if it can take none. */
oc_seeds *oc_seed_files_fit(const GPtrArray *cases, const oc_catalog *catalog, GError **error);
/* The files as absolute paths, for the record of the run; NULL without the option. */
json_t *oc_seed_files_describe(void);
