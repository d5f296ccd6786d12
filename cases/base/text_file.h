/* Reads a text file that people edit, as UTF-8 lines. The file may be UTF-8, or UTF-16 with a byte
 * order mark; its lines may end in LF, CRLF or CR; it may be a pipe. */
#pragma once

#include "cases/base/error.h"

typedef struct oc_text_file oc_text_file;

/* Reads and checks the whole file. Errors read "FILE: ...", or "FILE:LINE:COLUMN: ..." for a NUL or
 * bad encoding. Reading stops at a NUL in UTF-8, and past `max_bytes`, so endless input is refused.
 */
oc_text_file *oc_text_file_read(const char *path, size_t max_bytes, GError **error);
/* The same, but bytes that are not UTF-8 become U+FFFD, so that the other lines can be used. */
oc_text_file *oc_text_file_read_damaged(const char *path, size_t max_bytes, GError **error);
/* For text that the program has made. */
oc_text_file *oc_text_file_new(const char *text);
void oc_text_file_free(oc_text_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_text_file, oc_text_file_free)

/* The next line without its ending or byte order mark, or NULL after the last. Blank lines are
 * included. Lines live as long as the file. */
const char *oc_text_file_next(oc_text_file *file);
/* All that is unread, with its line endings. */
const char *oc_text_file_rest(const oc_text_file *file);
/* The number of the line last returned, from 1. */
int oc_text_file_line_number(const oc_text_file *file);
