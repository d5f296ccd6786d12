#include "harness/run/identity.h"

#include "cases/notation/case_file.h"
#include "harness/run/fingerprint.h"
#include "reports/baseline/csv.h"
#include "reports/formats/json.h"

#include <stdlib.h>

enum { DIGEST_DIGITS = 12 };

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
    json_object_set_new(options, "code", oc_fingerprint(sweep->subject->template));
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

static void add_trait(json_t *traits, const char *label, json_t *from, const char *key)
{
    json_t *value = json_object_get(from, key);
    json_object_set(traits, label, value ? value : json_null());
}

/* By what people call them, causes before their effects. */
static json_t *list_traits(const oc_run *run)
{
    json_t *traits =
        json_pack("{so so sI}", "PyTorch", oc_json_text(run->torch_version), "PyTorch's revision",
                  oc_json_text(run->torch_revision), "--seed", (json_int_t)run->seed);
    add_trait(traits, "the version of opconform", run->options, "version");
    add_trait(traits, "the number of shards", run->options, "shards");
    add_trait(traits, "--count", run->options, "count");
    add_trait(traits, "--time", run->options, "time_s");
    add_trait(traits, "--lanes", run->options, "lanes");
    add_trait(traits, "--ops", run->options, "ops");
    add_trait(traits, "--strict", run->options, "strict");
    add_trait(traits, "--all", run->options, "all");
    add_trait(traits, "--threads", run->settings, "threads");
    add_trait(traits, "--timeout", run->settings, "timeout_s");
    add_trait(traits, "--memory", run->settings, "memory_mib");
    add_trait(traits, "--config", run->settings, "config");
    add_trait(traits, "guarded memory", run->settings, "guarded_memory");
    add_trait(traits, "--record", run->settings, "record");
    json_object_set_new(traits, "--against",
                        json_boolean(json_object_get(run->settings, "against")));
    json_object_set_new(traits, "--load", list_file_names(json_object_get(run->settings, "load")));
    add_trait(traits, "the content of --load", json_object_get(run->options, "code"), "named");
    json_object_set_new(traits, "--baseline-python",
                        json_boolean(json_object_get(run->options, "baseline_python")));
    add_trait(traits, "the content of --baseline", run->options, "baseline_digest");
    add_trait(traits, "the operators, cases, seeds or rules", run->options, "work_digest");
    return traits;
}

/* These may differ between the machines that run shards, but not within one run. */
static json_t *list_local_traits(const oc_run *run)
{
    json_t *traits = json_pack("{so}", "the interpreter", oc_json_text(run->python));
    json_t *code = json_object_get(run->options, "code");
    add_trait(traits, "the code that --load brings in", code, "loaded");
    add_trait(traits, "the files of PyTorch or its interpreter", code, "build");
    add_trait(traits, "--baseline-python", run->options, "baseline_python");
    add_trait(traits, "--against", run->settings, "against");
    return traits;
}

static char *print_value(const json_t *value)
{
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    char *text = g_strdup(json_is_null(value) ? "none" : dumped);
    free(dumped);
    return text;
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
    return find_difference(a, b, list_traits);
}

char *oc_identity_compare_resumed(const oc_run *earlier, const oc_run *now)
{
    char *difference = oc_identity_compare(earlier, now);
    return difference ? difference : find_difference(earlier, now, list_local_traits);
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
