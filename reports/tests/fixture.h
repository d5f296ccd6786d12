/* What the suites share. Criterion gives each test a process of its own. */
#pragma once

#include "reports/store/store.h"

#include <criterion/criterion.h>

/* A suite's .init and .fini: each test runs in an empty folder. */
void enter_scratch_folder(void);
void leave_scratch_folder(void);
int count_files(void);
GBytes *file_bytes(const char *path);

/* Starts a run in `store` and returns its id. */
int64_t start_run(oc_store *store);
oc_finding *make_finding(const char *op, oc_kind kind, const char *variant, const char *case_text);
/* Stores the sample and releases it. */
void add_sample(oc_store *store, int64_t run, oc_finding *sample);
void replace_text(char **field, const char *text);

/* Checks the error's code and a part of its message, then clears it. */
void expect_error(GError **error, oc_error_code code, const char *part);
