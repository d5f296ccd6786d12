#include "harness/run/identity.h"

#include "cases/notation/case_file.h"
#include "reports/baseline/csv.h"
#include "reports/formats/json.h"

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

/* Three digests of the code under test, which can change while its version and its paths stay:
 *   named   the content of the Python files that --load names, which is the same on any machine;
 *   loaded  the content of all that --load brought in, with its own imports and libraries;
 *   build   the sizes and times of the interpreter and of PyTorch's files, too large to read. */
static json_t *fingerprint(const oc_template *template)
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

static void set_digest(json_t *options, const char *key, const GString *text)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    json_object_set_new(options, key, json_stringn(digest, DIGEST_DIGITS));
}

static void append_cases(GString *text, const GPtrArray *cases)
{
    for (guint i = 0; cases && i < cases->len; i++) {
        g_autofree char *line = oc_case_print(((const oc_listed_case *)cases->pdata[i])->c);
        g_string_append_printf(text, "%s\n", line);
    }
}

/* By content: a rule file that has changed generates other cases. */
static void append_rule_files(GString *text, const json_t *paths)
{
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        g_autofree char *rules = NULL;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_get_contents(path, &rules, NULL, NULL))
            g_string_append(text, rules);
    }
}

void oc_identity_stamp(json_t *options, const oc_sweep *sweep, const GPtrArray *seed_cases,
                       bool is_shard)
{
    g_autoptr(GString) work = g_string_new(NULL);
    for (guint i = 0; sweep->ops && i < sweep->ops->len; i++)
        g_string_append_printf(work, "%s\n", ((const oc_op *)sweep->ops->pdata[i])->name);
    append_cases(work, sweep->cases);
    append_cases(work, seed_cases);
    append_rule_files(work, json_object_get(sweep->subject->settings->stored, "rules"));
    set_digest(options, "work_digest", work);
    g_autoptr(GString) rows = oc_csv_print(sweep->baseline);
    if (json_object_get(options, "baseline"))
        set_digest(options, "baseline_digest", rows);
    g_autofree char *declared =
        json_dumps(json_object_get(sweep->subject->settings->stored, "vendor"), JSON_SORT_KEYS);
    g_autoptr(GString) lines = g_string_new(declared);
    if (declared)
        set_digest(options, "vendor_digest", lines);
    json_object_set_new(options, "code", fingerprint(sweep->subject->template));
    g_autofree char *token = g_uuid_string_random();
    json_object_set_new(options, "token", json_string(token));
    json_object_set_new(options, "version", json_string(OC_VERSION));
    if (is_shard) {
        json_object_set_new(options, "shard", json_integer(sweep->shard.number));
        json_object_set_new(options, "shards", json_integer(sweep->shard.count));
    }
}

static json_t *list_file_names(const json_t *paths)
{
    json_t *names = json_array();
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        g_autofree char *name = g_path_get_basename(path ? path : "");
        json_array_append_new(names, json_string(name));
    }
    return names;
}

static void add_property(json_t *properties, const char *label, json_t *from, const char *key)
{
    json_t *value = json_object_get(from, key);
    json_object_set(properties, label, value ? value : json_null());
}

/* By what people call them, causes before their effects. */
static json_t *list_properties(const oc_run *run)
{
    json_t *properties =
        json_pack("{so so sI}", "PyTorch", oc_json_text(run->torch_version), "PyTorch's revision",
                  oc_json_text(run->torch_revision), "--seed", (json_int_t)run->seed);
    add_property(properties, "the version of opconform", run->options, "version");
    add_property(properties, "the number of shards", run->options, "shards");
    add_property(properties, "--count", run->options, "count");
    add_property(properties, "--time", run->options, "time_s");
    add_property(properties, "--lanes", run->options, "lanes");
    add_property(properties, "--ops", run->options, "ops");
    add_property(properties, "--relatives", run->options, "relatives");
    add_property(properties, "--strict", run->options, "strict");
    add_property(properties, "--all", run->options, "all");
    add_property(properties, "--threads", run->settings, "threads");
    add_property(properties, "--timeout", run->settings, "timeout_s");
    add_property(properties, "--memory", run->settings, "memory_mib");
    add_property(properties, "--rtol", run->settings, "rtol");
    add_property(properties, "--atol", run->settings, "atol");
    add_property(properties, "--config", run->settings, "config");
    add_property(properties, "guarded memory", run->settings, "guarded_memory");
    add_property(properties, "the content of --vendor", run->options, "vendor_digest");
    add_property(properties, "--record", run->settings, "record");
    json_object_set_new(properties, "--against",
                        json_boolean(json_object_get(run->settings, "against")));
    json_object_set_new(properties, "--load",
                        list_file_names(json_object_get(run->settings, "load")));
    add_property(properties, "the content of --load", json_object_get(run->options, "code"),
                 "named");
    json_object_set_new(properties, "--baseline-python",
                        json_boolean(json_object_get(run->options, "baseline_python")));
    add_property(properties, "the content of --baseline", run->options, "baseline_digest");
    add_property(properties, "the operators, cases, seeds or rules", run->options, "work_digest");
    return properties;
}

/* These may differ between the machines that run shards, but not within one run. */
static json_t *list_local_properties(const oc_run *run)
{
    json_t *properties = json_pack("{so}", "the interpreter", oc_json_text(run->python));
    json_t *code = json_object_get(run->options, "code");
    add_property(properties, "the code that --load brings in", code, "loaded");
    add_property(properties, "the files of PyTorch or its interpreter", code, "build");
    add_property(properties, "--baseline-python", run->options, "baseline_python");
    add_property(properties, "--against", run->settings, "against");
    return properties;
}

static char *print_value(const json_t *value)
{
    return json_is_null(value) ? g_strdup("none")
                               : json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
}

static char *find_difference(const oc_run *a, const oc_run *b, json_t *(*list)(const oc_run *))
{
    json_auto_t *ours = list(a);
    json_auto_t *theirs = list(b);
    const char *label;
    json_t *value;
    json_object_foreach (ours, label, value) {
        if (json_equal(value, json_object_get(theirs, label)))
            continue;
        g_autofree char *first = print_value(value);
        g_autofree char *second = print_value(json_object_get(theirs, label));
        return g_strdup_printf("%s (%s and %s)", label, first, second);
    }
    return NULL;
}

char *oc_identity_compare(const oc_run *a, const oc_run *b)
{
    return find_difference(a, b, list_properties);
}

char *oc_identity_compare_resumed(const oc_run *earlier, const oc_run *now)
{
    char *difference = oc_identity_compare(earlier, now);
    return difference ? difference : find_difference(earlier, now, list_local_properties);
}

oc_shard oc_run_shard(const oc_run *run)
{
    oc_shard shard = {(int)json_integer_value(json_object_get(run->options, "shard")),
                      (int)json_integer_value(json_object_get(run->options, "shards"))};
    bool is_sound =
        shard.number >= 1 && shard.number <= shard.count && shard.count <= OC_MOST_SHARDS;
    return is_sound ? shard : (oc_shard){0};
}

bool oc_run_is_finished(const oc_run *run)
{
    return g_str_equal(run->state, "finished");
}
