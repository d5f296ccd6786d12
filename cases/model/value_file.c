#include "cases/model/value_file.h"

#include <string.h>

/* NULL for a file that is not one of values. Each stays mapped, and threads share it. */
static GMappedFile *map(const char *path)
{
    static GMutex lock;
    static GHashTable *files;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    files = files ? files : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(files, path))
        g_hash_table_insert(files, g_strdup(path),
                            g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                ? g_mapped_file_new(path, false, NULL)
                                : NULL);
    GMappedFile *file = g_hash_table_lookup(files, path);
    gsize bytes = file ? g_mapped_file_get_length(file) : 0;
    return bytes > 0 && bytes % sizeof(double) == 0 ? file : NULL;
}

double oc_value_file_element(const char *path, int64_t index)
{
    GMappedFile *file = map(path);
    double element = 0;
    if (file)
        memcpy(&element,
               g_mapped_file_get_contents(file) +
                   (gsize)index * sizeof element % g_mapped_file_get_length(file),
               sizeof element);
    return element;
}

bool oc_value_files_check(const oc_case *c, GError **error)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        const char *path = ((const oc_value *)tensors->pdata[i])->tensor->file;
        if (path && !map(path))
            return oc_fail(error, OC_ERROR_INPUT, "%s: expected a file of float64 numbers", path);
    }
    return true;
}
