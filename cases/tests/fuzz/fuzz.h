/* What the libFuzzer targets share. A target aborts where a promise of its parser is broken. */
#pragma once

#include "cases/notation/notation.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends at the first NUL, as an argument of the program does. */
G_GNUC_UNUSED static char *fuzz_text(const uint8_t *data, size_t size)
{
    return g_strndup((const char *)data, size);
}

/* The path of a file in memory that holds the bytes until the next call. */
G_GNUC_UNUSED static const char *fuzz_file(const void *data, size_t size)
{
    static int file;
    static char *path;
    if (!path) {
        file = memfd_create("input", MFD_CLOEXEC);
        path = g_strdup_printf("/proc/self/fd/%d", file);
    }
    g_assert_true(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
    return path;
}

G_GNUC_UNUSED static void fuzz_check_outcome(bool has_succeeded, const GError *error)
{
    g_assert_true(has_succeeded ? !error : error && *error->message);
}

/* The printed case reads back, and then prints the same. */
G_GNUC_UNUSED static void fuzz_check_round_trip(const oc_case *c)
{
    g_autofree char *text = oc_case_print(c);
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_case) again = oc_case_parse(text, &error);
    if (!again)
        g_error("%s does not read back: %s", text, error->message);
    g_autofree char *second = oc_case_print(again);
    g_assert_cmpstr(text, ==, second);
}
