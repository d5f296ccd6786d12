#include "harness/sweep/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { PLAIN_PERIOD_S = 10 };

static bool can_redraw(void)
{
    return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

/* Spaces rather than an escape sequence, which NO_COLOR users may not want either. */
static void redraw(const char *text)
{
    fprintf(stderr, "\r%-78s\r", text);
}

void oc_progress_show(oc_progress *progress, double elapsed_s, double swept_s, oc_totals totals)
{
    if (!can_redraw() && elapsed_s - progress->last_shown_s < PLAIN_PERIOD_S)
        return;
    progress->last_shown_s = elapsed_s;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_append_printf(line, "%.0f", swept_s);
    if (progress->time_limit_s > 0)
        g_string_append_printf(line, " of %.0f", progress->time_limit_s);
    g_string_append_printf(line, " s: %" PRId64, totals.cases);
    if (progress->total_cases > 0)
        g_string_append_printf(line, " of %" PRId64, progress->total_cases);
    g_string_append_printf(line, " cases, %" PRId64 " valid, %d findings", totals.valid,
                           totals.findings);
    if (progress->rows_left > 0)
        g_string_printf(line, "%.0f s: replaying the baseline, %u rows to go", elapsed_s,
                        progress->rows_left);
    if (can_redraw())
        redraw(line->str);
    else
        fprintf(stderr, "%s\n", line->str);
}

void oc_progress_end(void)
{
    if (can_redraw())
        redraw("");
}
