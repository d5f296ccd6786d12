#include "oracles/tests/replies.h"

#include <criterion/criterion.h>

static json_t *reply_json(const char *reply)
{
    g_autofree char *text = g_strdelimit(g_strdup(reply), "'", '"');
    json_t *json = json_loads(text, JSON_DECODE_ANY, NULL);
    cr_assert(json, "not JSON: %s", text);
    return json;
}

oc_observation *reply_parse(const char *reply)
{
    json_auto_t *json = reply_json(reply);
    return oc_observation_parse(json, NULL);
}
