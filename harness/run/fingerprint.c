#include "harness/run/fingerprint.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

enum { DIGEST_DIGITS = 12 };

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Releases `lines`, whose order does not count. */
static json_t *digest_lines(GPtrArray *lines)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_ptr_array_sort(lines, by_text);
    for (guint i = 0; i < lines->len; i++)
        g_checksum_update(sum, lines->pdata[i], (gssize)strlen(lines->pdata[i]) + 1);
    g_ptr_array_unref(lines);
    return json_stringn(g_checksum_get_string(sum), DIGEST_DIGITS);
}

static void add_content(GPtrArray *lines, const char *path)
{
    g_autoptr(GMappedFile) file =
        g_path_is_absolute(path) ? g_mapped_file_new(path, false, NULL) : NULL;
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    if (bytes)
        g_ptr_array_add(lines, g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes));
}

static void add_stamps(GPtrArray *lines, char *root)
{
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        const struct stat *status = entry->fts_statp;
        /* Python and editors write these without changing the code. */
        if (entry->fts_name[0] == '.' || g_str_equal(entry->fts_name, "__pycache__"))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F)
            g_ptr_array_add(lines, g_strdup_printf("%s %ld %ld.%ld", entry->fts_path,
                                                   (long)status->st_size, status->st_mtim.tv_sec,
                                                   status->st_mtim.tv_nsec));
    }
    fts_close(walk);
}

json_t *oc_fingerprint(const oc_template *template)
{
    const oc_settings *settings = oc_template_settings(template);
    GPtrArray *named = g_ptr_array_new_with_free_func(g_free),
              *loaded = g_ptr_array_new_with_free_func(g_free),
              *build = g_ptr_array_new_with_free_func(g_free);
    size_t index;
    json_t *module;
    json_array_foreach (json_object_get(settings->stored, "load"), index, module) {
        const char *path = json_string_value(module);
        add_content(g_str_has_suffix(path, ".py") ? named : loaded, path);
    }
    g_auto(GStrv) files = g_strsplit(oc_template_fact(template, "loaded_files"), "\n", -1);
    for (char **file = files; *file; file++)
        add_content(loaded, *file);
    g_auto(GStrv) roots = g_strsplit(oc_template_fact(template, "torch_folders"), "\n", -1);
    for (char **root = roots; *root; root++)
        add_stamps(build, *root);
    g_autofree char *interpreter = g_find_program_in_path(settings->python);
    if (interpreter)
        add_stamps(build, interpreter);
    return json_pack("{so so so}", "named", digest_lines(named), "loaded", digest_lines(loaded),
                     "build", digest_lines(build));
}
