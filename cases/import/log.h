/* Turns the lines of operator logs into distinct cases. A log has an "Operator: NAME" line, then a
 * "cnt: N, CALL" line for each of its calls. The probe describes calls in the same format. */
#pragma once

#include "cases/base/error.h"
#include "cases/base/globs.h"

typedef struct oc_log oc_log;

/* Keeps the calls that `ops` matches, which must outlive the log. Calls that differ only in the
 * values of tensors are one. Of those that differ only in floats and storage offsets, as the steps
 * of a training loop do, it keeps `most_alike`, or all for 0. */
oc_log *oc_log_new(oc_globs *ops, int most_alike);
void oc_log_free(oc_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_log, oc_log_free)

/* The canonical text of the line's case, or NULL where it has no new one. An error reads
 * "COLUMN: ...", and later lines can still be read. */
char *oc_log_read_line(oc_log *log, const char *line, GError **error);
/* Keeps one file's last operator from claiming the calls of the next. */
void oc_log_end_file(oc_log *log);

/* The operator of the calls that are being read, or NULL. */
const char *oc_log_operator(const oc_log *log);
