#include "harness/feedback/diff.h"

#include "cases/base/text_file.h"

#include <string.h>

enum { MOST_BYTES = 256 << 20 };

typedef struct {
    const char *source;
    oc_text_file *diff;
    GArray *changes;
    const char *file;      /* whose hunks are being read, or NULL if it is none of the package */
    oc_text_file *content; /* of that file in the build */
    GPtrArray *lines;
} reader;

static oc_text_file *run_git(const char *range, GError **error)
{
    const char *command[] = {"git", "diff", "--no-color", "--no-ext-diff", "--end-of-options",
                             range, "--",   NULL};
    g_autofree char *output = NULL, *complaint = NULL;
    g_autoptr(GError) failure = NULL;
    int status;
    if (g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                     &complaint, &status, &failure) &&
        status == 0) {
        g_autofree char *valid = g_utf8_make_valid(output, -1);
        return oc_text_file_new(valid);
    }
    const char *cause = failure ? failure->message : complaint;
    oc_fail(error, OC_ERROR_INPUT,
            "--changed %s: no such file, and no git range in this folder: %.*s", range,
            (int)strcspn(cause, "\n"), cause);
    return NULL;
}

static char *find_in_build(const char *file, char **folders)
{
    for (; *folders; folders++) {
        g_autofree char *path = g_build_filename(*folders, file, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* The diff may have been made in a checkout, in site-packages or in the package itself. */
static bool start_file(reader *r, const char *heading, char **folders, GError **error)
{
    g_autofree char *named = g_strndup(heading, strcspn(heading, "\t"));
    const char *name = g_str_has_prefix(named, "b/") ? named + 2 : named;
    g_autofree char *rooted = g_strconcat("/", name, NULL), *path = NULL;
    r->file = NULL;
    bool is_python = g_str_has_suffix(name, ".py");
    const char *file = name;
    for (const char *at = rooted; is_python && !path && (at = strstr(at, "/torch/")); at++)
        path = find_in_build(file = at + strlen("/torch/"), folders);
    if (is_python && !path && g_str_has_prefix(name, "torch/"))
        return oc_fail(error, OC_ERROR_INPUT, "--changed %s: the build under test has no %s",
                       r->source, name);
    if (!is_python || !(path || (path = find_in_build(file = name, folders)))) {
        if (!g_str_equal(name, "/dev/null"))
            g_array_append_vals(r->changes, &(oc_change){g_intern_string(name)}, 1);
        return true;
    }
    oc_text_file_free(r->content);
    if (!(r->content = oc_text_file_read_damaged(path, MOST_BYTES, error)))
        return false;
    r->file = g_intern_string(file);
    g_ptr_array_set_size(r->lines, 0);
    for (const char *line; (line = oc_text_file_next(r->content));)
        g_ptr_array_add(r->lines, (char *)line);
    return true;
}

static bool stands_at(const GPtrArray *lines, const GPtrArray *block, int first)
{
    bool fits = first >= 1 && first - 1 + block->len <= lines->len;
    for (guint i = 0; fits && i < block->len; i++)
        fits = g_str_equal(block->pdata[i], lines->pdata[first - 1 + i]);
    return fits;
}

/* The number of the block's first line nearest to `stated`, or 0. */
static int find_block(const GPtrArray *lines, const GPtrArray *block, int stated)
{
    stated = MIN(stated, (int)lines->len + 1);
    for (int distance = 0; distance <= (int)lines->len; distance++)
        for (int sign = -1; sign <= 1; sign += 2)
            if (stands_at(lines, block, stated + sign * distance))
                return stated + sign * distance;
    return 0;
}

static bool is_code(const char *line)
{
    line += strspn(line, " \t");
    return *line && *line != '#';
}

static int number_in(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits && *digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 1;
}

static bool read_hunk(reader *r, const GMatchInfo *heading, GError **error)
{
    int start = oc_text_file_line_number(r->diff);
    int old_left = number_in(heading, 1), new_left = number_in(heading, 3);
    int stated = number_in(heading, 2) + (new_left == 0);
    g_autoptr(GPtrArray) block = g_ptr_array_new();
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(oc_change));
    bool has_gap = false;
    while (old_left > 0 || new_left > 0) {
        const char *line = oc_text_file_next(r->diff);
        if (!line || !strchr("+- \\", *line))
            return oc_fail(error, OC_ERROR_INPUT, "%s:%d: the hunk is cut short", r->source, start);
        if (*line == '\\')
            continue;
        old_left -= *line != '+';
        new_left -= *line != '-';
        /* An editor may have stripped the space of an empty line. */
        const char *content = *line ? line + 1 : line;
        bool is_added = *line == '+' && is_code(content);
        if (is_added || (has_gap && !strchr("+-", *line ? *line : ' ')))
            g_array_append_vals(changes, &(oc_change){r->file, (int)block->len, !is_added}, 1);
        has_gap = *line == '-' ? has_gap || is_code(content) : has_gap && *line == '+' && !is_added;
        if (*line != '-')
            g_ptr_array_add(block, (char *)content);
    }
    if (has_gap)
        g_array_append_vals(changes, &(oc_change){r->file, (int)block->len, true}, 1);
    int first = r->file ? find_block(r->lines, block, stated) : 0;
    if (r->file && !first)
        return oc_fail(error, OC_ERROR_INPUT,
                       "%s:%d: torch/%s of the build under test does not have this change; apply "
                       "the patch, or name the patched build with --python",
                       r->source, start, r->file);
    for (guint i = 0; first && i < changes->len; i++)
        g_array_index(changes, oc_change, i).line += first;
    g_array_append_vals(r->changes, changes->data, first ? changes->len : 0);
    return true;
}

GArray *oc_diff_read(const char *source, char **folders, GError **error)
{
    g_autoptr(oc_text_file) diff = g_file_test(source, G_FILE_TEST_EXISTS)
                                       ? oc_text_file_read_damaged(source, MOST_BYTES, error)
                                       : run_git(source, error);
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(oc_change));
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    g_autoptr(GRegex) hunk =
        g_regex_new("^@@ -\\d+(?:,(\\d{1,9}))? \\+(\\d{1,9})(?:,(\\d{1,9}))? @@", 0, 0, NULL);
    reader r = {source, diff, changes, .lines = lines};
    bool sound = diff != NULL, has_hunk = false;
    for (const char *line; sound && (line = oc_text_file_next(diff));) {
        g_autoptr(GMatchInfo) heading = NULL;
        if (g_str_has_prefix(line, "+++ "))
            sound = start_file(&r, line + strlen("+++ "), folders, error);
        else if (g_regex_match(hunk, line, 0, &heading))
            sound = has_hunk = read_hunk(&r, heading, error);
    }
    oc_text_file_free(r.content);
    if (sound && !has_hunk)
        sound = oc_fail(error, OC_ERROR_INPUT, "--changed %s: no change in unified diff format",
                        source);
    return sound ? g_steal_pointer(&changes) : NULL;
}
