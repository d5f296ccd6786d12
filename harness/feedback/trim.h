/* Cuts the new cases of the corpus down to the calls and flags that their new lines need. The
 * caller locks the queue. */
#pragma once

#include "harness/feedback/corpus.h"
#include "harness/run/subject.h"
#include "harness/workers/worker.h"

typedef struct {
    const char *file;
    int number;
    const char *function;
} oc_source_line;

typedef struct {
    oc_corpus_entry *entry;
    json_t *lines;    /* [FILE, LINE, FUNCTION] for each line that it was the first at */
    oc_target target; /* the last lane of those */
} oc_trim_job;

void oc_trim_job_free(oc_trim_job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_trim_job, oc_trim_job_free)

typedef struct oc_trim_queue oc_trim_queue;

oc_trim_queue *oc_trim_queue_new(int workers);
void oc_trim_queue_free(oc_trim_queue *queue);
/* Passes over a case that has nothing to lose. */
void oc_trim_queue_add(oc_trim_queue *queue, oc_corpus_entry *entry, const oc_request *request);
/* Does nothing for an entry that is not waiting. */
void oc_trim_queue_add_line(oc_trim_queue *queue, const oc_corpus_entry *entry, oc_target target,
                            oc_source_line line);
/* The longest case that waits, or NULL if trimming has had its share of the time. */
oc_trim_job *oc_trim_queue_take(oc_trim_queue *queue);
void oc_trim_queue_charge(oc_trim_queue *queue, gint64 elapsed_us);

/* The text of a shorter case that reaches the job's lines too. NULL where there is none, or where
 * the case itself does not come back to each of those functions, as with code that runs once in a
 * process. */
char *oc_trim(const oc_subject *subject, oc_worker *worker, const oc_trim_job *job);
