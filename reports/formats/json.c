#include "reports/formats/json.h"

#include "reports/formats/title.h"

json_t *oc_json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

void oc_json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, oc_json_text(text));
}

static void set_integer(json_t *object, const char *key, int64_t value)
{
    json_object_set_new(object, key, json_integer(value));
}

json_t *oc_json_finding(const oc_finding *finding)
{
    json_t *object = json_object();
    oc_json_set_text(object, "id", finding->id);
    oc_json_set_text(object, "op", finding->op);
    oc_json_set_text(object, "kind", oc_kind_names[finding->kind]);
    oc_json_set_text(object, "lane", finding->lane);
    oc_json_set_text(object, "device", finding->device);
    oc_json_set_text(object, "status", oc_status_names[finding->status]);
    oc_json_set_text(object, "contract", oc_contract_names[finding->contract]);
    oc_json_set_text(object, "at_fault", finding->at_fault ? finding->at_fault : OC_FAULT_UNKNOWN);
    const oc_triage *triage = &finding->triage;
    g_autofree char *title = oc_finding_title(finding);
    oc_json_set_text(object, "impact",
                     triage->impact == OC_IMPACT_UNTRIAGED ? NULL
                                                           : oc_impact_names[triage->impact]);
    oc_json_set_text(object, "impact_note", triage->note);
    oc_json_set_text(object, "public", triage->public_name);
    oc_json_set_text(object, "title", title);
    oc_json_set_text(object, "case", finding->case_text);
    oc_json_set_text(object, "expected", finding->expected);
    oc_json_set_text(object, "observed", finding->observed);
    json_object_set_new(object, "output",
                        finding->output == OC_NO_OUTPUT ? json_null()
                                                        : json_integer(finding->output));
    oc_json_set_text(object, "exception", finding->exception);
    oc_json_set_text(object, "variant", finding->variant);
    oc_json_set_text(object, "dispatcher", finding->dispatcher);
    oc_json_set_text(object, "detail", finding->detail);
    oc_json_set_text(object, "source", finding->source);
    oc_json_set_text(object, "witness", finding->witness);
    oc_json_set_text(object, "original", finding->original);
    oc_json_set_text(object, "matters", finding->matters);
    oc_json_set_text(object, "stage", finding->stage);
    oc_json_set_text(object, "stages", finding->stages);
    oc_json_set_text(object, "answered_by", finding->answered_by);
    oc_json_set_text(object, "site", triage->site);
    oc_json_set_text(object, "first_bad", finding->first_bad);
    oc_json_set_text(object, "cause", finding->cause);
    set_integer(object, "hits", finding->hits);
    return object;
}

json_t *oc_json_run(const oc_run *run)
{
    json_t *object = json_object();
    set_integer(object, "id", run->id);
    oc_json_set_text(object, "started", run->started);
    oc_json_set_text(object, "finished", run->finished);
    oc_json_set_text(object, "state", run->state);
    set_integer(object, "seed", run->seed);
    oc_json_set_text(object, "torch_version", run->torch_version);
    oc_json_set_text(object, "torch_revision", run->torch_revision);
    oc_json_set_text(object, "python", run->python);
    oc_json_set_text(object, "host", run->host);
    json_object_set(object, "options", run->options);
    json_object_set(object, "settings", run->settings);
    return object;
}

static json_t *skip_object(const oc_skip *skip)
{
    json_t *object = json_object();
    oc_json_set_text(object, "lane", skip->lane);
    oc_json_set_text(object, "device", skip->device);
    oc_json_set_text(object, "reason", skip->reason);
    set_integer(object, "count", skip->count);
    oc_json_set_text(object, "example", skip->example);
    return object;
}

json_t *oc_json_op_row(const oc_op_row *row)
{
    json_t *object = json_object(), *skips = json_array();
    for (guint i = 0; i < row->skips->len; i++)
        json_array_append_new(skips, skip_object(row->skips->pdata[i]));
    oc_json_set_text(object, "op", row->counts->op);
    json_object_set_new(object, "core", json_boolean(row->counts->core));
    set_integer(object, "cases", row->counts->cases);
    set_integer(object, "valid", row->counts->valid);
    set_integer(object, "compared", row->counts->compared);
    set_integer(object, "skipped", row->counts->skipped);
    set_integer(object, "findings", row->findings);
    json_object_set_new(object, "skips", skips);
    oc_json_set_text(object, "refusal", oc_op_row_refusal(row));
    oc_json_set_text(object, "family", row->counts->family);
    set_integer(object, "allowed", row->counts->allowed);
    set_integer(object, "allowed_valid", row->counts->allowed_valid);
    set_integer(object, "predicted", row->counts->predicted);
    set_integer(object, "mispredicted", row->counts->mispredicted);
    return object;
}

void oc_json_print_line(FILE *stream, json_t *object)
{
    /* ASCII, since some readers end a line at U+2028, and some terminals obey U+009B. */
    json_dumpf(object, stream, JSON_ENSURE_ASCII);
    fputc('\n', stream);
    json_decref(object);
}
