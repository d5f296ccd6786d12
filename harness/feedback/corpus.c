#include "harness/feedback/corpus.h"

#include "cases/base/text_file.h"
#include "cases/model/limits.h"
#include "cases/notation/case_file.h"
#include "oracles/findings/finding.h"
#include "reports/formats/atomic_file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static const char MARK[] = "  # track ";
static const char HEADING[] =
    "# Written by 'opconform run --corpus', which will replace this file.\n"
    "# Put cases of your own in another.\n";

struct oc_corpus {
    char *folder;
    GPtrArray *entries;
    GHashTable *by_key;
    GHashTable *reached;  /* the places that some case has been credited with */
    GStringChunk *places; /* holds each once */
    GPtrArray *own_files; /* the paths that the next save replaces */
};

static void free_entry(void *item)
{
    oc_corpus_entry *entry = item;
    g_free(entry->text);
    g_ptr_array_unref(entry->places);
    g_free(entry);
}

void oc_corpus_free(oc_corpus *corpus)
{
    if (!corpus)
        return;
    g_free(corpus->folder);
    g_ptr_array_unref(corpus->entries);
    g_hash_table_unref(corpus->by_key);
    g_hash_table_unref(corpus->reached);
    g_string_chunk_free(corpus->places);
    g_ptr_array_unref(corpus->own_files);
    g_free(corpus);
}

static oc_corpus_entry *entry_for(oc_corpus *corpus, const char *text, oc_track track)
{
    g_autofree char *key = g_strdup_printf("%d %s", track, text);
    oc_corpus_entry *entry = g_hash_table_lookup(corpus->by_key, key);
    if (entry)
        return entry;
    entry = g_new(oc_corpus_entry, 1);
    *entry = (oc_corpus_entry){g_strdup(text), track, g_ptr_array_new()};
    g_ptr_array_add(corpus->entries, entry);
    g_hash_table_insert(corpus->by_key, g_steal_pointer(&key), entry);
    return entry;
}

static char *add_place(oc_corpus *corpus, oc_corpus_entry *entry, const char *place)
{
    char *held = g_string_chunk_insert_const(corpus->places, place);
    if (!g_ptr_array_find(entry->places, held, NULL))
        g_ptr_array_add(entry->places, held);
    return held;
}

/* A case that names no track runs in one for the quick lanes and in one for Inductor. */
static bool read_line(oc_corpus *corpus, const char *line, GError **error)
{
    g_autoptr(oc_case) c = oc_case_parse(line, error);
    if (!c)
        return false;
    g_autofree char *text = oc_case_print(c);
    const char *note = g_strrstr(line, MARK);
    g_auto(GStrv) words = g_strsplit(note ? note + strlen(MARK) : "", " ", -1);
    int track = *words ? oc_name_index(oc_track_names, OC_TRACK_COUNT, *words) : -1;
    if (track < 0) {
        entry_for(corpus, text, OC_TRACK_CALLS);
        entry_for(corpus, text, OC_TRACK_PROGRAMS);
        return true;
    }
    oc_corpus_entry *entry = entry_for(corpus, text, (oc_track)track);
    for (char **word = words + 1; *word; word++)
        if (strchr(*word, ':'))
            add_place(corpus, entry, *word);
    entry->was_credited = entry->places->len > 0;
    return true;
}

static bool read_file(oc_corpus *corpus, const char *path, GError **error)
{
    g_autoptr(oc_text_file) file = oc_text_file_read(path, OC_MAX_CASE_FILE_BYTES, error);
    /* Another run has just replaced it. */
    if (!file && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_clear_error(error);
        return true;
    }
    if (!file)
        return false;
    if (g_str_has_prefix(oc_text_file_rest(file), HEADING))
        g_ptr_array_add(corpus->own_files, g_strdup(path));
    for (const char *line; (line = oc_text_file_next(file));)
        if (!oc_line_is_blank_or_comment(line) && !read_line(corpus, line, error)) {
            g_prefix_error(error, "%s:%d:", path, oc_text_file_line_number(file));
            return false;
        }
    return true;
}

/* Lists the folder again until it shows nothing new. */
static bool read_folder(oc_corpus *corpus, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) folder = g_dir_open(corpus->folder, 0, &failure);
    if (!folder)
        return oc_fail(error, OC_ERROR_INPUT, "--corpus: %s", failure->message);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint before = G_MAXUINT; before != g_hash_table_size(seen); g_dir_rewind(folder)) {
        before = g_hash_table_size(seen);
        for (const char *name; (name = g_dir_read_name(folder));) {
            g_autofree char *path = g_build_filename(corpus->folder, name, NULL);
            g_autofree char *lower = g_ascii_strdown(name, -1);
            if (*name != '.' && g_str_has_suffix(lower, ".cases") &&
                g_hash_table_add(seen, g_strdup(name)) && !read_file(corpus, path, error))
                return false;
        }
    }
    return true;
}

static int by_length(const void *left, const void *right)
{
    const oc_corpus_entry *a = *(oc_corpus_entry *const *)left,
                          *b = *(oc_corpus_entry *const *)right;
    return (int)strlen(a->text) - (int)strlen(b->text);
}

oc_corpus *oc_corpus_open(const char *folder, bool is_written, GError **error)
{
    if (is_written && (g_mkdir_with_parents(folder, 0777) != 0 || g_access(folder, W_OK) != 0)) {
        oc_fail(error, OC_ERROR_INPUT, "--corpus %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    g_autoptr(oc_corpus) corpus = g_new(oc_corpus, 1);
    *corpus = (oc_corpus){g_strdup(folder),
                          g_ptr_array_new_with_free_func(free_entry),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new(NULL, NULL),
                          g_string_chunk_new(4096),
                          g_ptr_array_new_with_free_func(g_free)};
    if (!read_folder(corpus, error))
        return NULL;
    g_ptr_array_sort(corpus->entries, by_length);
    return g_steal_pointer(&corpus);
}

const GPtrArray *oc_corpus_entries(const oc_corpus *corpus)
{
    return corpus->entries;
}

oc_corpus_entry *oc_corpus_credit(oc_corpus *corpus, const char *text, oc_track track,
                                  const char *place, bool *is_new)
{
    guint known = corpus->entries->len;
    oc_corpus_entry *entry = entry_for(corpus, text, track);
    entry->is_first = true;
    g_hash_table_add(corpus->reached, add_place(corpus, entry, place));
    *is_new = corpus->entries->len > known;
    return entry;
}

/* A run with fewer lanes must not drop what only the others reach. */
static bool is_wanted(const oc_corpus *corpus, const oc_corpus_entry *entry)
{
    bool is_alone = false;
    for (guint i = 0; i < entry->places->len; i++)
        is_alone |= !g_hash_table_contains(corpus->reached, entry->places->pdata[i]);
    return entry->is_first || !entry->has_run || is_alone;
}

bool oc_corpus_save(oc_corpus *corpus, guint *kept, GError **error)
{
    g_autoptr(GString) text = g_string_new(HEADING);
    *kept = 0;
    for (guint i = 0; i < corpus->entries->len; i++) {
        const oc_corpus_entry *entry = corpus->entries->pdata[i];
        if (!is_wanted(corpus, entry))
            continue;
        g_string_append_printf(text, "%s%s%s", entry->text, MARK, oc_track_names[entry->track]);
        for (guint k = 0; k < entry->places->len; k++)
            g_string_append_printf(text, " %s", (const char *)entry->places->pdata[k]);
        g_string_append_c(text, '\n');
        ++*kept;
    }
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *path = g_strdup_printf("%s/corpus-%s.cases", corpus->folder, unique);
    if (!oc_atomic_file_write(path, text, error))
        return false;
    for (guint i = 0; i < corpus->own_files->len; i++)
        g_unlink(corpus->own_files->pdata[i]);
    g_ptr_array_set_size(corpus->own_files, 0);
    g_ptr_array_add(corpus->own_files, g_steal_pointer(&path));
    return true;
}
