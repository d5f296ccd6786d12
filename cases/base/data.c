#include "cases/base/data.h"

static char *find_shipped(const char *tree, const char *name, GError **error)
{
    g_autofree char *executable = g_file_read_link("/proc/self/exe", error);
    if (!executable)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(executable);
    static const char *const steps[] = {".", ".."};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autofree char *path = g_build_filename(folder, steps[i], tree, "opconform", name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_canonicalize_filename(path, NULL);
    }
    oc_fail(error, OC_ERROR_ENVIRONMENT, "cannot find %s/opconform/%s in %s or above it", tree,
            name, folder);
    return NULL;
}

char *oc_data_path(const char *name, GError **error)
{
    return find_shipped("share", name, error);
}

char *oc_library_path(const char *name, GError **error)
{
    return find_shipped("lib", name, error);
}
