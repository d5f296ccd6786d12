#include "harness/replay/seal.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { KEY_BYTES = 32 };

static char *key_path(void)
{
    const char *state = g_getenv("XDG_STATE_HOME");
    return state && g_path_is_absolute(state)
               ? g_build_filename(state, "opconform", "key", NULL)
               : g_build_filename(g_get_home_dir(), ".local", "state", "opconform", "key", NULL);
}

static bool fail_with_errno(const char *path, GError **error)
{
    return oc_fail(error, OC_ERROR_ENVIRONMENT, "%s: %s", path, g_strerror(errno));
}

/* A link, unlike a rename, leaves in place the key of a shard that started at the same moment. */
static bool make_key(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path), *unique = g_uuid_string_random();
    g_autofree char *draft = g_build_filename(folder, unique, NULL);
    char key[KEY_BYTES];
    if (g_mkdir_with_parents(folder, 0700) != 0 || getentropy(key, sizeof key) != 0)
        return fail_with_errno(path, error);
    if (!g_file_set_contents_full(draft, key, sizeof key, G_FILE_SET_CONTENTS_DURABLE, 0600, error))
        return false;
    bool is_there = link(draft, path) == 0 || errno == EEXIST || fail_with_errno(path, error);
    g_unlink(draft);
    return is_there;
}

static GHmac *start_digest(const char *path, GError **error)
{
    g_autofree char *key = NULL;
    gsize size;
    GStatBuf status;
    if (!g_file_get_contents(path, &key, &size, error))
        return NULL;
    if (size == KEY_BYTES && g_stat(path, &status) == 0 && status.st_uid == geteuid() &&
        (status.st_mode & (S_IRWXG | S_IRWXO)) == 0)
        return g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)key, size);
    oc_fail(error, OC_ERROR_ENVIRONMENT, "%s is damaged or not private; remove it", path);
    return NULL;
}

static void add_text(GHmac *digest, const char *text)
{
    text = text ? text : "";
    g_hmac_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_json(GHmac *digest, const json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
    add_text(digest, text);
}

static char *compute_seal(const oc_run *run, const char *path, GError **error)
{
    g_autoptr(GHmac) digest = start_digest(path, error);
    if (!digest)
        return NULL;
    add_text(digest, run->python);
    add_text(digest, run->host);
    add_json(digest, run->settings);
    add_json(digest, json_object_get(run->options, "files"));
    add_json(digest, json_object_get(run->options, "seeds"));
    add_json(digest, json_object_get(run->options, "baseline_python"));
    return g_strdup(g_hmac_get_string(digest));
}

bool oc_seal_run(oc_run *run, GError **error)
{
    g_autofree char *path = key_path();
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !make_key(path, error))
        return false;
    g_autofree char *seal = compute_seal(run, path, error);
    if (seal)
        json_object_set_new(run->options, "seal", json_string(seal));
    return seal != NULL;
}

bool oc_run_is_own(const oc_run *run)
{
    g_autofree char *path = key_path(), *seal = compute_seal(run, path, NULL);
    return seal && g_strcmp0(seal, json_string_value(json_object_get(run->options, "seal"))) == 0;
}
