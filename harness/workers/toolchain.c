#include "harness/workers/toolchain.h"

#include <glib/gstdio.h>
#include <stdbool.h>
#include <unistd.h>

/* A younger file may be in use by this run or another. */
enum { YOUNGEST_REMOVED_S = 900 };

char *oc_compiler_cache_path(void)
{
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "opconform", "compiled", NULL);
    return g_mkdir_with_parents(path, 0700) == 0 && g_access(path, W_OK) == 0
               ? g_steal_pointer(&path)
               : NULL;
}

typedef struct {
    char *path;
    int64_t bytes, changed;
} cached_file;

static void clear_file(void *file)
{
    g_free(((cached_file *)file)->path);
}

static int64_t list_files(const char *path, GArray *files)
{
    int64_t total = 0;
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);
        GStatBuf status;
        if (g_lstat(child, &status) != 0)
            continue;
        /* A worker remembers its headers for as long as it lives, so those go last of all. */
        bool is_header = g_str_has_suffix(name, ".h") || g_str_has_suffix(name, ".gch");
        if (S_ISDIR(status.st_mode)) {
            total += list_files(child, files);
        } else {
            total += status.st_size;
            int64_t changed =
                status.st_mtime + (is_header ? G_TIME_SPAN_DAY / G_TIME_SPAN_SECOND : 0);
            g_array_append_vals(
                files, &(cached_file){g_steal_pointer(&child), status.st_size, changed}, 1);
        }
    }
    return total;
}

static int compare_ages(const void *left, const void *right)
{
    const cached_file *a = left, *b = right;
    return (a->changed > b->changed) - (a->changed < b->changed);
}

void oc_compiler_cache_prune(const char *path, int64_t most_bytes)
{
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(cached_file));
    g_array_set_clear_func(files, clear_file);
    int64_t total = list_files(path, files),
            newest = g_get_real_time() / G_USEC_PER_SEC - YOUNGEST_REMOVED_S;
    g_array_sort(files, compare_ages);
    for (guint i = 0; i < files->len && total > most_bytes; i++) {
        const cached_file *file = &g_array_index(files, cached_file, i);
        if (file->changed < newest && g_unlink(file->path) == 0)
            total -= file->bytes;
    }
}
