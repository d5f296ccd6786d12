#include "harness/feedback/patch.h"

#include "harness/feedback/diff.h"
#include "harness/feedback/reach.h"

#include <string.h>

enum { MOST_PARENTS = 16 };

typedef struct {
    const char *file, *function, *place; /* interned */
    int line;
    bool is_reached;
    GPtrArray *leads, *parents; /* the texts of cases */
} watched_line;

struct oc_patch {
    GArray *lines;
    GArray *unwatched; /* of oc_change */
    json_t *watched, *operators;
};

static void clear_line(void *item)
{
    watched_line *line = item;
    g_ptr_array_unref(line->leads);
    g_ptr_array_unref(line->parents);
}

void oc_patch_free(oc_patch *patch)
{
    if (!patch)
        return;
    g_array_unref(patch->lines);
    g_array_unref(patch->unwatched);
    json_decref(patch->watched);
    json_decref(patch->operators);
    g_free(patch);
}

static watched_line *line_at(const oc_patch *patch, guint index)
{
    return &g_array_index(patch->lines, watched_line, index);
}

static watched_line *find_line(const oc_patch *patch, const char *file, int line)
{
    for (guint i = 0; i < patch->lines->len; i++)
        if (line_at(patch, i)->line == line && g_str_equal(line_at(patch, i)->file, file))
            return line_at(patch, i);
    return NULL;
}

/* The line with code that stands for a change, or 0 if that is outside the function. A signature
 * has the first line, the rest of a statement the one before it, and a gap the one after it. */
static int find_code(const json_t *function, oc_change change)
{
    const json_t *lines = json_object_get(function, "lines");
    int before = 0, after = 0;
    for (size_t i = 0; i < json_array_size(lines) && !after; i++) {
        int line = (int)json_integer_value(json_array_get(lines, i));
        *(line < change.line ? &before : &after) = line;
    }
    if (change.line < json_integer_value(json_object_get(function, "line")))
        return 0;
    if (!after)
        return change.is_gap && change.line == before + 1 ? before : 0;
    return after == change.line || change.is_gap || !before ? after : before;
}

static bool watch(oc_patch *patch, const json_t *function, oc_change change)
{
    int line = find_code(function, change);
    if (!line || find_line(patch, change.file, line))
        return line != 0;
    const char *name = json_string_value(json_object_get(function, "name"));
    g_autofree char *place = g_strconcat(change.file, ":", name, NULL);
    watched_line added = {change.file,
                          g_intern_string(name),
                          g_intern_string(place),
                          line,
                          .leads = g_ptr_array_new_with_free_func(g_free),
                          .parents = g_ptr_array_new_with_free_func(g_free)};
    g_array_append_val(patch->lines, added);
    json_array_append_new(json_object_get(patch->watched, change.file), json_integer(line));
    if (json_object_get(function, "operators"))
        json_object_set(patch->operators, place, json_object_get(function, "operators"));
    return true;
}

oc_patch *oc_patch_read(const char *source, oc_template *template, GError **error)
{
    g_auto(GStrv) folders = g_strsplit(oc_template_fact(template, "torch_folders"), "\n", -1);
    g_autoptr(GArray) changes = oc_diff_read(source, folders, error);
    if (!changes)
        return NULL;
    g_autoptr(oc_patch) patch = g_new(oc_patch, 1);
    *patch = (oc_patch){g_array_new(false, false, sizeof(watched_line)),
                        g_array_new(false, false, sizeof(oc_change)), json_object(), json_object()};
    g_array_set_clear_func(patch->lines, clear_line);
    json_t *files = json_array();
    for (guint i = 0; i < changes->len; i++) {
        oc_change change = g_array_index(changes, oc_change, i);
        if (change.line && !json_object_get(patch->watched, change.file)) {
            json_object_set_new(patch->watched, change.file, json_array());
            json_array_append_new(files, json_string(change.file));
        }
    }
    json_auto_t *outline = oc_reach_outline(template, files, true, error);
    for (guint i = 0; outline && i < changes->len; i++) {
        oc_change change = g_array_index(changes, oc_change, i);
        const json_t *functions = json_object_get(json_object_get(outline, "files"), change.file);
        bool is_watched = false;
        for (size_t k = 0; !is_watched && k < json_array_size(functions); k++)
            is_watched = watch(patch, json_array_get(functions, k), change);
        if (!is_watched)
            g_array_append_val(patch->unwatched, change);
    }
    if (outline && patch->lines->len == 0)
        oc_fail(error, OC_ERROR_INPUT,
                "--changed %s: it changes no Python function of the torch package, so nothing "
                "can be watched; choose the operators with --ops instead",
                source);
    return patch->lines->len > 0 ? g_steal_pointer(&patch) : NULL;
}

const json_t *oc_patch_watched(const oc_patch *patch)
{
    return patch->watched;
}

const json_t *oc_patch_operators(const oc_patch *patch)
{
    return patch->operators;
}

bool oc_patch_add_lead(oc_patch *patch, const char *place, const char *case_text)
{
    bool is_changed = false;
    for (guint i = 0; i < patch->lines->len; i++)
        if (g_str_equal(line_at(patch, i)->place, place)) {
            g_ptr_array_add(line_at(patch, i)->leads, g_strdup(case_text));
            is_changed = true;
        }
    return is_changed;
}

static guint count_calls(const char *text)
{
    guint count = 0;
    for (; *text; text++)
        count += *text == '(';
    return count;
}

bool oc_patch_add_hit(oc_patch *patch, const char *file, int line, const char *text, oc_rng *rng)
{
    watched_line *hit = find_line(patch, file, line);
    if (hit)
        hit->is_reached = true;
    if (!hit || !text)
        return hit != NULL;
    guint slot = (guint)oc_rng_below(rng, MOST_PARENTS);
    /* Short programs win, since their calls are the ones that matter. */
    if (slot < hit->parents->len && count_calls(text) > count_calls(hit->parents->pdata[slot]))
        return true;
    if (slot < hit->parents->len)
        g_ptr_array_remove_index_fast(hit->parents, slot);
    g_ptr_array_add(hit->parents, g_strdup(text));
    return true;
}

const char *oc_patch_draw(const oc_patch *patch, oc_rng *rng)
{
    const GPtrArray *chosen = NULL;
    for (guint i = 0, seen = 0; i < patch->lines->len; i++) {
        const watched_line *line = line_at(patch, i);
        /* The first operator to reach a shared line must not crowd out the others. */
        bool follows_lead = line->leads->len && (!line->parents->len || oc_rng_percent(rng, 30));
        const GPtrArray *cases = follows_lead ? line->leads : line->parents;
        if (cases->len && oc_rng_below(rng, (int)++seen) == 0)
            chosen = cases;
    }
    return chosen ? chosen->pdata[oc_rng_below(rng, (int)chosen->len)] : NULL;
}

static guint count_reached(const oc_patch *patch)
{
    guint count = 0;
    for (guint i = 0; i < patch->lines->len; i++)
        count += line_at(patch, i)->is_reached;
    return count;
}

bool oc_patch_is_reached(const oc_patch *patch, bool wholly)
{
    return count_reached(patch) >= (wholly ? patch->lines->len : 1);
}

void oc_patch_print(const oc_patch *patch, FILE *out)
{
    fprintf(out, "  changed    %u of %u lines in functions were reached\n", count_reached(patch),
            patch->lines->len);
    for (guint i = 0; i < patch->lines->len; i++) {
        const watched_line *line = line_at(patch, i);
        if (!line->is_reached)
            fprintf(out, "  unreached  torch/%s:%d (%s)\n", line->file, line->line, line->function);
    }
    for (guint i = 0; i < patch->unwatched->len; i++) {
        oc_change change = g_array_index(patch->unwatched, oc_change, i);
        if (change.line)
            fprintf(out, "  unwatched  torch/%s:%d is in no function\n", change.file, change.line);
        else
            fprintf(out, "  unwatched  %s is no Python source of the package\n", change.file);
    }
}
