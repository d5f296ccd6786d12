#include "reports/formats/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* These return 0 or an errno value. */

static int write_all(int file, const GString *contents)
{
    for (size_t done = 0; done < contents->len;) {
        ssize_t written = write(file, contents->str + done, contents->len - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static int write_in_place(const char *path, const GString *contents)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    int cause = write_all(file, contents);
    close(file);
    return cause;
}

/* Not g_file_set_contents, whose errors name the temporary file. `old` is NULL for a new file. */
static int replace(const char *path, const struct stat *old, const GString *contents)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, ".opconform-XXXXXX", NULL);
    int file = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, DEFFILEMODE);
    if (file < 0)
        return errno;
    /* Some file systems have no permissions to keep, which is no reason to lose the report. */
    if (old)
        (void)fchmod(file, old->st_mode & ACCESSPERMS);
    int cause = write_all(file, contents);
    if (!cause && fsync(file) != 0)
        cause = errno;
    if (close(file) != 0 && !cause)
        cause = errno;
    if (!cause && rename(temporary, path) != 0)
        cause = errno;
    if (cause)
        unlink(temporary);
    return cause;
}

static int write_file(const char *path, const GString *contents)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? replace(path, NULL, contents) : errno;
    if (!S_ISREG(old.st_mode))
        return write_in_place(path, contents);
    char *target = realpath(path, NULL);
    int cause = target ? replace(target, &old, contents) : errno;
    free(target);
    return cause;
}

bool oc_atomic_file_write(const char *path, const GString *contents, GError **error)
{
    int cause = write_file(path, contents);
    return !cause || oc_fail(error, cause == EISDIR ? OC_ERROR_INPUT : OC_ERROR_ENVIRONMENT,
                             "cannot write %s: %s", path, g_strerror(cause));
}

bool oc_atomic_file_has_contents(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}
