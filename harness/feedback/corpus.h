/* The cases that were the first to reach some line, and the folder that keeps them between runs.
 * The caller does the locking.
 *
 * A file of ours is never changed. A save writes a new one, which has all that is still wanted of
 * the files that were read, and only then removes those. So runs may share the folder, and a kill
 * loses nothing that was saved. */
#pragma once

#include "cases/base/rng.h"
#include "cases/model/case.h"
#include "oracles/lanes/target.h"

typedef struct oc_corpus oc_corpus;

typedef struct {
    char *text;
    oc_track track;
    GPtrArray *places;      /* the functions in which it was the first, each as "FILE:FUNCTION" */
    bool has_run, is_first; /* in this run */
    bool was_credited;      /* in this run or an earlier one */
} oc_corpus_entry;

/* Reads every .cases file of the folder. With `is_written`, makes the folder if there is none. */
oc_corpus *oc_corpus_open(const char *folder, bool is_written, GError **error);
void oc_corpus_free(oc_corpus *corpus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_corpus, oc_corpus_free)

/* The oc_corpus_entry pointers: those that were read, shortest first, and then the new ones. */
const GPtrArray *oc_corpus_entries(const oc_corpus *corpus);

/* The case is the first of this run to reach a line of that function. Returns its entry, and sets
 * `*is_new` if the corpus did not have the case. */
oc_corpus_entry *oc_corpus_credit(oc_corpus *corpus, const char *text, oc_track track,
                                  const char *place, bool *is_new);

/* Leaves out a case that has run again and was nowhere the first, once others have reached all its
 * functions. Sets `*kept` to the number of cases. */
bool oc_corpus_save(oc_corpus *corpus, guint *kept, GError **error);
