#include "harness/run/subject.h"

#include "cases/model/call.h"
#include "cases/model/value_file.h"
#include "cases/notation/case_file.h"
#include "harness/cli.h"
#include "harness/run/default_devices.h"
#include "harness/workers/control.h"
#include "harness/workers/torch_devices.h"
#include "oracles/findings/vendor.h"
#include "oracles/judges/backends/transfer.h"
#include "reports/baseline/vendor_file.h"

static struct {
    char *lanes, *devices, *vendor;
} given;

const GOptionEntry oc_lane_options[] = {
    {"lanes", 0, 0, G_OPTION_ARG_FILENAME, &given.lanes,
     "The lanes to judge, each as LANE or LANE@DEVICE (default: all but reference, aoti and "
     "compile:NAME)",
     "A,B"},
    {"devices", 0, 0, G_OPTION_ARG_FILENAME, &given.devices,
     "The devices to use (default: cpu, and for a plain run a GPU too)", "A,B"},
    {"vendor", 0, 0, G_OPTION_ARG_FILENAME, &given.vendor,
     "What a backend or a device does not support, and its tolerances", "FILE.csv"},
    {NULL}};

static json_t *list_op_names(const GPtrArray *cases)
{
    /* The judges of backends and devices make cases of their own from these. */
    json_t *names = json_pack("[ssss]", OC_COPYING_OP, "aten.relu.default", "aten.mul.Tensor",
                              "aten.slice.Tensor");
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(names); i++)
        g_hash_table_add(seen, (char *)json_string_value(json_array_get(names, i)));
    for (guint i = 0; i < cases->len; i++) {
        const oc_listed_case *listed = cases->pdata[i];
        g_autoptr(GPtrArray) calls = oc_case_collect(listed->c, OC_VALUE_CALL);
        for (guint k = 0; k < calls->len; k++) {
            const char *name = ((const oc_value *)calls->pdata[k])->text;
            if (g_hash_table_add(seen, (char *)name))
                json_array_append_new(names, json_string(name));
        }
    }
    return names;
}

bool oc_subject_check_calls(oc_subject *subject, const oc_case *c, GError **error)
{
    g_autoptr(GError) misfit = NULL;
    const oc_value *call = oc_case_find_misfit(subject->catalog, c, &misfit);
    if (!call)
        return oc_value_files_check(c, error);
    g_autoptr(oc_catalog) whole = oc_template_catalog(subject->template, NULL, error);
    if (!whole)
        return false;
    g_autofree char *suggestion = oc_call_suggest(whole, call);
    if (misfit->code == OC_ERROR_INPUT)
        return oc_fail(error, OC_ERROR_INPUT, "%s%s", misfit->message, suggestion);
    g_autofree char *near = *suggestion ? NULL : oc_catalog_suggest(whole, call->text);
    return oc_fail(error, OC_ERROR_UNSUPPORTED, "PyTorch %s has no operator %s%s",
                   oc_template_fact(subject->template, "torch_version"), call->text,
                   near ? near : suggestion);
}

static bool check_cases(oc_subject *subject, const GPtrArray *cases, GError **error)
{
    for (guint i = 0; cases && i < cases->len; i++) {
        const oc_listed_case *listed = cases->pdata[i];
        if (!oc_subject_check_calls(subject, listed->c, error)) {
            if (listed->origin)
                g_prefix_error(error, "%s: ", listed->origin);
            return false;
        }
    }
    return true;
}

static oc_rulebook *read_rules(const oc_settings *settings, const char *learnt, GError **error)
{
    const json_t *files = json_object_get(settings->stored, "rules");
    g_autofree const char **paths = g_new0(const char *, json_array_size(files) + 1);
    for (size_t i = 0; i < json_array_size(files); i++)
        paths[i] = json_string_value(json_array_get(files, i));
    return oc_rulebook_read_shipped(paths, learnt, error);
}

bool oc_subject_draw_from(oc_subject *subject, const char *learnt, GError **error)
{
    oc_rulebook *book = *learnt ? read_rules(subject->settings, learnt, error) : NULL;
    if (book)
        oc_rulebook_fit(subject->drawing_rules = book, subject->catalog);
    return book || !*learnt;
}

/* The shipped rules serve many releases, so only the user's must fit this one. */
static bool fit_rules(oc_subject *subject, const json_t *files, GError **error)
{
    oc_rulebook_fit(subject->rules, subject->catalog);
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *path = json_string_value(json_array_get(files, i));
        if (path && !oc_rulebook_check_file(subject->rules, subject->catalog, path, error))
            return false;
    }
    return true;
}

/* The settings hold what the file says, so that a replay needs no file. */
static bool read_declarations(oc_subject *subject, GError **error)
{
    json_t *settings = subject->settings->stored;
    json_t *read = given.vendor ? oc_vendor_file_read(given.vendor, error) : NULL;
    if (read)
        json_object_set_new(settings, "vendor", read);
    if (json_object_get(settings, "vendor"))
        subject->declarations = oc_declarations_from_json(json_object_get(settings, "vendor"));
    return read || !given.vendor;
}

static bool check_declarations(const oc_subject *subject, GError **error)
{
    bool has_vendor = false;
    for (guint i = 0; i < subject->targets->len; i++)
        has_vendor |= oc_target_is_vendors(g_array_index(subject->targets, oc_target, i));
    if (!has_vendor)
        return oc_fail(error, OC_ERROR_INPUT,
                       "--vendor needs a device in --devices, or a backend in --lanes");
    const GPtrArray *ops = oc_catalog_ops(subject->catalog);
    for (guint i = 0; i < subject->declarations->len; i++) {
        const oc_declaration *declared = &g_array_index(subject->declarations, oc_declaration, i);
        guint k = 0;
        while (k < ops->len && !oc_declaration_covers(declared, ((oc_op *)ops->pdata[k])->name))
            k++;
        g_autofree char *near =
            k == ops->len ? oc_catalog_suggest(subject->catalog, declared->glob) : NULL;
        if (near)
            return oc_fail(error, OC_ERROR_INPUT, "%s:%d: %s matches no operator%s", given.vendor,
                           declared->line, declared->glob, near);
    }
    return true;
}

static void tell_of_default_lanes(const GArray *targets)
{
    g_autoptr(GPtrArray) types = oc_targets_list_types(targets);
    for (guint i = 0; i < types->len; i++)
        if (!oc_device_kind_of(types->pdata[i]).has_driver)
            oc_cli_message("on %s only the eager lane runs, unless --lanes names others",
                           (char *)types->pdata[i]);
}

static bool check_lanes(oc_subject *subject, bool is_strict, GError **error)
{
    if (oc_template_fact(subject->template, "lanes_are_checked"))
        return true;
    g_autoptr(oc_worker) worker = oc_worker_new_control(subject->template);
    for (guint i = 0; i < subject->targets->len; i++) {
        oc_target target = g_array_index(subject->targets, oc_target, i);
        char *breakdown = NULL;
        if (oc_plan_breakdown(&subject->plan, target.lane) || target.needs_other_answer)
            continue;
        bool has_run = oc_control_run(worker, &subject->plan, target, &breakdown, error);
        if (has_run && !breakdown && oc_lane_has(target.lane, OC_LANE_FOREIGN))
            has_run = oc_control_find_general(worker, &subject->plan, target, error);
        if (!has_run && !*error)
            return oc_fail(error, OC_ERROR_ENVIRONMENT,
                           "stopped while the lanes were being checked");
        g_hash_table_insert(subject->plan.breakdowns, (oc_lane *)target.lane, breakdown);
        if (breakdown && is_strict)
            oc_fail(error, OC_ERROR_ENVIRONMENT, "%s", breakdown);
        if (*error) {
            g_autoptr(GError) failure = g_steal_pointer(error);
            return oc_fail(error, OC_ERROR_ENVIRONMENT,
                           "%s\nTo run without the %s lane, name the others in --lanes.",
                           failure->message, target.lane->name);
        }
        if (breakdown)
            oc_cli_message("%s", breakdown);
    }
    return true;
}

/* A recording takes the place of the devices, and brings its own lanes. */
static bool choose_targets(oc_subject *subject, const char *lanes, GError **error)
{
    oc_settings *settings = subject->settings;
    const char *path = json_string_value(json_object_get(settings->stored, "against"));
    if (path && !(settings->recording = oc_playback_load(path, error)))
        return false;
    if (path && !lanes)
        lanes =
            given.devices ? oc_lane_for_tracing(0)->name : oc_playback_lanes(settings->recording);
    if (!(subject->targets = oc_targets_parse(lanes, given.devices, error)))
        return false;
    settings->device_pool = oc_device_pool_new(path ? NULL : subject->targets);
    return !path || oc_playback_assign(settings->recording, subject->targets, error);
}

static bool start_template(oc_subject *subject, const GPtrArray *baseline, GError **error)
{
    const oc_settings *settings = subject->settings;
    return (subject->template = oc_template_start(settings, subject->targets, error)) &&
           oc_devices_ask_torch(subject->template, subject->targets, error) &&
           (!subject->has_default_devices ||
            oc_default_devices_add(subject->template, subject->targets, baseline, error)) &&
           (settings->recording ||
            oc_device_pool_assign(settings->device_pool, subject->targets, given.devices, error));
}

oc_subject *oc_subject_start(const oc_subject_needs *needs, GError **error)
{
    g_autoptr(oc_subject) subject = g_new0(oc_subject, 1);
    const char *lanes = given.lanes ? given.lanes : needs->default_lanes;
    lanes = needs->lanes ? needs->lanes : lanes;
    if (!(subject->settings =
              oc_settings_from_options(needs->replayed_settings, needs->python, error)) ||
        !choose_targets(subject, lanes, error) || !read_declarations(subject, error) ||
        !(subject->drawing_rules = subject->rules = read_rules(subject->settings, NULL, error)))
        return NULL;
    subject->settings->notes_startup = needs->notes_startup;
    subject->has_default_devices =
        needs->adds_devices && !lanes && !given.devices && !subject->settings->recording;
    if (!start_template(subject, needs->baseline, error))
        return NULL;
    if (!lanes && !subject->settings->recording)
        tell_of_default_lanes(subject->targets);
    const json_t *stored = subject->settings->stored,
                 *rule_files = json_object_get(stored, "rules");
    json_t *names =
        needs->cases && !needs->needs_every_op && !given.vendor && json_array_size(rule_files) == 0
            ? list_op_names(needs->cases)
            : NULL;
    subject->catalog = oc_template_catalog(subject->template, names, error);
    bool is_strict = !needs->is_lenient;
    if (!subject->catalog || (is_strict && !check_cases(subject, needs->cases, error)) ||
        !fit_rules(subject, is_strict ? rule_files : NULL, error) ||
        (is_strict && given.vendor && !check_declarations(subject, error)))
        return NULL;
    subject->plan = (oc_plan){subject->catalog,
                              subject->targets,
                              subject->rules,
                              .breakdowns = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .declarations = subject->declarations,
                              .general = oc_finding_list_new(),
                              .rtol = json_number_value(json_object_get(stored, "rtol")),
                              .atol = json_number_value(json_object_get(stored, "atol"))};
    if (subject->settings->recording)
        subject->plan.recording = oc_playback_introduce(
            subject->settings->recording, oc_template_fact(subject->template, "torch_version"),
            oc_template_fact(subject->template, "torch_revision"));
    return check_lanes(subject, is_strict, error) ? g_steal_pointer(&subject) : NULL;
}

bool oc_subject_is_that_of(const oc_subject *subject, const oc_run *run)
{
    const oc_template *template = subject->template;
    json_auto_t *settings = json_deep_copy(run->settings);
    json_object_update_missing(settings, subject->settings->stored);
    return g_strcmp0(run->torch_version, oc_template_fact(template, "torch_version")) == 0 &&
           g_strcmp0(run->torch_revision, oc_template_fact(template, "torch_revision")) == 0 &&
           json_equal(settings, subject->settings->stored);
}

void oc_subject_free(oc_subject *subject)
{
    if (!subject)
        return;
    g_clear_pointer(&subject->plan.breakdowns, g_hash_table_unref);
    g_clear_pointer(&subject->plan.general, g_ptr_array_unref);
    g_clear_pointer(&subject->declarations, g_array_unref);
    if (subject->drawing_rules != subject->rules)
        oc_rulebook_free(subject->drawing_rules);
    oc_rulebook_free(subject->rules);
    oc_catalog_free(subject->catalog);
    oc_template_free(subject->template);
    oc_settings_free(subject->settings);
    if (subject->targets)
        g_array_unref(subject->targets);
    g_free(subject);
}
