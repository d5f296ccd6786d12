#include "harness/feedback/reach.h"

#include "reports/store/store_reach.h"

enum { ANSWER_TIMEOUT_S = 300 };
/* The outline of all files at once would double the supervisor's memory. */
enum { FILES_AT_ONCE = 64 };
enum { UNREACHED, REACHED, HAS_CASE };

struct oc_reach {
    GHashTable *files; /* each has an array of the states of its lines */
};

oc_reach *oc_reach_new(void)
{
    oc_reach *reach = g_new(oc_reach, 1);
    reach->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    return reach;
}

oc_reach *oc_reach_copy(const oc_reach *reach)
{
    oc_reach *copy = oc_reach_new();
    GHashTableIter at;
    g_hash_table_iter_init(&at, reach->files);
    for (void *file, *states; g_hash_table_iter_next(&at, &file, &states);)
        g_hash_table_insert(copy->files, g_strdup(file), g_array_copy(states));
    return copy;
}

void oc_reach_free(oc_reach *reach)
{
    if (reach)
        g_hash_table_unref(reach->files);
    g_free(reach);
}

bool oc_reach_add(oc_reach *reach, const char *file, int line, bool has_case)
{
    GArray *states = g_hash_table_lookup(reach->files, file);
    if (!states)
        g_hash_table_insert(reach->files, g_strdup(file), states = g_array_new(false, true, 1));
    g_array_set_size(states, MAX(states->len, (guint)line + 1));
    char earlier = states->data[line];
    states->data[line] = (char)MAX(earlier, has_case ? HAS_CASE : REACHED);
    return has_case && earlier != HAS_CASE;
}

json_t *oc_reach_outline(oc_template *template, json_t *files, bool with_operators, GError **error)
{
    json_t *question = json_pack("{so sb}", "outline", files, "operators", with_operators);
    json_t *answer = oc_template_ask(template, question, ANSWER_TIMEOUT_S, false, NULL);
    if (!answer)
        oc_fail(error, OC_ERROR_ENVIRONMENT, "a worker could not read PyTorch's sources");
    return answer;
}

static bool save_function(const GArray *states, const char *file, const json_t *function,
                          oc_store *store, int64_t run, GError **error)
{
    json_t *lines = json_object_get(function, "lines"), *line;
    json_auto_t *reached = json_array();
    const json_t *at_start = json_object_get(function, "at_start");
    size_t i, started = 0;
    json_array_foreach (lines, i, line) {
        bool ran_at_start = json_equal(line, json_array_get(at_start, started));
        started += ran_at_start;
        if (ran_at_start ||
            (json_integer_value(line) < states->len && states->data[json_integer_value(line)]))
            json_array_append(reached, line);
    }
    g_autofree char *text = json_dumps(reached, JSON_COMPACT);
    oc_function_reach row = {file, json_string_value(json_object_get(function, "name")), text,
                             (int)json_integer_value(json_object_get(function, "line")),
                             (int)json_array_size(lines)};
    return oc_store_add_reach(store, run, &row, error);
}

/* Takes over `files`. */
static bool save_files(const oc_reach *reach, json_t *files, oc_template *template, oc_store *store,
                       int64_t run, GError **error)
{
    json_t *functions;
    json_auto_t *outline = oc_reach_outline(template, files, false, error);
    if (!outline || !oc_store_begin(store, error))
        return false;
    const char *file;
    json_object_foreach (json_object_get(outline, "files"), file, functions)
        for (size_t i = 0; i < json_array_size(functions); i++)
            if (!save_function(g_hash_table_lookup(reach->files, file), file,
                               json_array_get(functions, i), store, run, error))
                return false;
    return oc_store_commit(store, error);
}

bool oc_reach_save(const oc_reach *reach, oc_template *template, oc_store *store, int64_t run,
                   GError **error)
{
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(reach->files, NULL);
    for (const char **name = names; *name;) {
        json_t *files = json_array();
        while (*name && json_array_size(files) < FILES_AT_ONCE)
            json_array_append_new(files, json_string(*name++));
        if (!save_files(reach, files, template, store, run, error))
            return false;
    }
    return true;
}
