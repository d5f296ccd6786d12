/* A demonstration as the store keeps it. */
#include "reports/repro/demo.h"

#include <stdlib.h>

/* Databases hold these names. */
static const char *const way_names[OC_WAY_COUNT] = {
    "none",      "compiled", "exported",   "called_again", "never_recompiled",
    "respelled", "derived",  "other_case", "filled_memory"};
static const char *const consumer_names[OC_CONSUMER_COUNT] = {"none", "view", "add"};
static const char *const showing_names[OC_SHOW_COUNT] = {"everything", "result", "values", "size",
                                                         "dtype",      "length", "sharing"};

char *oc_demo_print(const oc_demo *d)
{
    json_auto_t *object = json_pack(
        "{ss ss ss sO ss* ss* sO* ss* ss* ss ss sb sb sb si ss ss ss si si ss sb ss* sO*}", "way",
        way_names[d->way], "case", d->case_text, "device", d->device, "calls", d->calls, "other",
        d->other_text, "other_device", d->other_device, "other_calls", d->other_calls, "respelling",
        d->respelling, "size", d->size, "pick", d->pick, "consumer", consumer_names[d->consumer],
        "backward", d->has_backward, "several", d->returns_several, "complex", d->is_complex,
        "direction", d->direction, "showing", showing_names[d->showing], "role",
        oc_role_names[d->role], "path", d->path, "input", d->input, "first", d->first_element,
        "symptom", oc_kind_names[d->symptom], "first_is_wrong", d->is_first_wrong, "lane", d->lane,
        "options", d->options);
    char *dumped = json_dumps(object, JSON_COMPACT), *text = g_strdup(dumped);
    free(dumped);
    return text;
}

static bool matches(const char *text, const char *pattern)
{
    return !text || g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

json_t *oc_demo_parse(const char *text, oc_demo *d)
{
    json_auto_t *object = text ? json_loads(text, 0, NULL) : NULL;
    const char *way, *consumer, *showing, *role, *symptom;
    *d = (oc_demo){0};
    if (!object ||
        json_unpack(
            object,
            "{ss ss ss so s?s s?s s?o s?s s?s ss ss sb sb sb si ss ss ss si si ss sb s?s s?o}",
            "way", &way, "case", &d->case_text, "device", &d->device, "calls", &d->calls, "other",
            &d->other_text, "other_device", &d->other_device, "other_calls", &d->other_calls,
            "respelling", &d->respelling, "size", &d->size, "pick", &d->pick, "consumer", &consumer,
            "backward", &d->has_backward, "several", &d->returns_several, "complex", &d->is_complex,
            "direction", &d->direction, "showing", &showing, "role", &role, "path", &d->path,
            "input", &d->input, "first", &d->first_element, "symptom", &symptom, "first_is_wrong",
            &d->is_first_wrong, "lane", &d->lane, "options", &d->options))
        return NULL;
    const int found[] = {oc_name_index(way_names, OC_WAY_COUNT, way),
                         oc_name_index(consumer_names, OC_CONSUMER_COUNT, consumer),
                         oc_name_index(showing_names, OC_SHOW_COUNT, showing),
                         oc_name_index(oc_role_names, G_N_ELEMENTS(oc_role_names), role),
                         oc_name_index(oc_kind_names, OC_KIND_COUNT, symptom)};
    for (size_t i = 0; i < G_N_ELEMENTS(found); i++)
        if (found[i] < 0)
            return NULL;
    d->way = (oc_way)found[0];
    d->consumer = (oc_consumer)found[1];
    d->showing = (oc_showing)found[2];
    d->role = (oc_role)found[3];
    d->symptom = (oc_kind)found[4];
    /* A database may come from anyone, and these go into a script unquoted. */
    static const char indices[] = "^(\\[\\d+\\])*\\z", device[] = "^[a-z][a-z0-9_]*\\z";
    return matches(d->pick, indices) && matches(d->path, indices) &&
                   matches(d->size, "^\\[[\\d,]*\\]\\z") && matches(d->device, device) &&
                   matches(d->other_device, device) && (!d->lane || oc_lane_find(d->lane)) &&
                   d->input >= 0 && d->direction >= 0 && d->direction < OC_DIRECTION_COUNT
               ? json_incref(object)
               : NULL;
}

bool oc_demo_is_reversed(const oc_demo *demo)
{
    return demo->symptom == OC_KIND_ACCEPTS ||
           (demo->is_first_wrong && demo->symptom >= OC_KIND_CRASH);
}
