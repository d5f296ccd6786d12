#include "oracles/protocol/observation.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_PRINTED_OUTPUTS = 8, LONGEST_PRINTED_MESSAGE = 300 };
/* Beyond these, the search for equal storages costs more than it saves. */
enum { LEAST_SHARED_BYTES = 64 << 10, MOST_SHARED_OUTPUTS = 64 };

typedef struct {
    oc_arena *arena;
    GArray *outputs;
    GString *structure;
    GBytes *raw;
} reader;

oc_observation *oc_observation_new(oc_outcome outcome, const char *message)
{
    oc_arena *arena = oc_arena_new();
    oc_observation *observation = oc_arena_array(arena, oc_observation, 1);
    observation->arena = arena;
    observation->outcome = outcome;
    observation->message = oc_arena_text(arena, message);
    observation->call = OC_OUTSIDE_CALLS;
    return observation;
}

void oc_observation_free(oc_observation *observation)
{
    if (!observation)
        return;
    json_decref(observation->reply);
    g_bytes_unref(observation->raw);
    g_clear_pointer(&observation->storages, g_ptr_array_unref);
    oc_arena_free(observation->arena);
}

static GBytes *find_storage(const oc_observation *observation, const oc_output *tensor)
{
    for (guint i = 0; observation->storages && i < observation->storages->len; i++) {
        gsize size;
        const void *bytes = g_bytes_get_data(observation->storages->pdata[i], &size);
        if (size == (gsize)tensor->storage_bytes && memcmp(bytes, tensor->bytes, size) == 0)
            return observation->storages->pdata[i];
    }
    return NULL;
}

static const uint8_t *share_storage(oc_observation *observation, const oc_output *tensor,
                                    GHashTable *others)
{
    GBytes *held = find_storage(observation, tensor);
    if (held)
        return g_bytes_get_data(held, NULL);
    GHashTableIter at;
    g_hash_table_iter_init(&at, others);
    for (void *other; !held && g_hash_table_iter_next(&at, NULL, &other);)
        held = find_storage(other, tensor);
    held = held ? g_bytes_ref(held) : g_bytes_new(tensor->bytes, (gsize)tensor->storage_bytes);
    g_ptr_array_add(observation->storages, held);
    return g_bytes_get_data(held, NULL);
}

void oc_observation_share_storages(oc_observation *observation, GHashTable *others)
{
    if (!observation->raw || g_bytes_get_size(observation->raw) < LEAST_SHARED_BYTES ||
        observation->output_count > MOST_SHARED_OUTPUTS)
        return;
    const oc_output_list lists[] = {oc_observation_list(observation, OC_ROLE_OUTPUT),
                                    observation->before,
                                    observation->inputs,
                                    observation->gradients,
                                    observation->received,
                                    observation->held_before,
                                    observation->held_after};
    observation->storages = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (size_t k = 0; k < G_N_ELEMENTS(lists); k++)
        for (int i = 0; i < lists[k].count; i++) {
            oc_output *tensor = &lists[k].items[i];
            if (tensor->bytes && tensor->storage_bytes > 0)
                tensor->bytes = share_storage(observation, tensor, others);
        }
    g_clear_pointer(&observation->raw, g_bytes_unref);
}

oc_output_list oc_observation_list(const oc_observation *observation, oc_role role)
{
    if (role == OC_ROLE_OUTPUT)
        return (oc_output_list){observation->output_count, observation->outputs};
    return role == OC_ROLE_INPUT ? observation->inputs : observation->gradients;
}

const json_t *oc_observation_fact(const oc_observation *observation, const char *name)
{
    return json_object_get(observation->reply, name);
}

bool oc_observation_is_death(const oc_observation *observation)
{
    return observation->outcome == OC_CRASHED || observation->outcome == OC_HUNG;
}

static int64_t *read_ints(oc_arena *arena, const json_t *array, int count)
{
    if (!json_is_array(array) || json_array_size(array) != (size_t)count)
        return NULL;
    int64_t *ints = oc_arena_array(arena, int64_t, count);
    for (int i = 0; i < count; i++) {
        const json_t *item = json_array_get(array, (size_t)i);
        if (!json_is_integer(item))
            return NULL;
        ints[i] = json_integer_value(item);
    }
    return ints;
}

static const char *text_at(oc_arena *arena, const json_t *array, size_t index)
{
    return oc_arena_text(arena, json_string_value(json_array_get(array, index)));
}

static const uint8_t *find_bytes(GBytes *raw, const json_t *first, int64_t count)
{
    static const uint8_t nothing[1];
    int64_t start = json_integer_value(first), total = raw ? (int64_t)g_bytes_get_size(raw) : 0;
    if (!json_is_integer(first) || start < 0 || count < 0 || start > total || count > total - start)
        return NULL;
    return count ? (const uint8_t *)g_bytes_get_data(raw, NULL) + start : nothing;
}

static bool read_tensor(const reader *r, const json_t *node, oc_output *output)
{
    oc_arena *arena = r->arena;
    output->dtype = text_at(arena, node, OC_TENSOR_DTYPE);
    output->device = text_at(arena, node, OC_TENSOR_DEVICE);
    output->format = text_at(arena, node, OC_TENSOR_FORMAT);
    oc_layout *layout = &output->layout;
    layout->rank = (int)json_array_size(json_array_get(node, OC_TENSOR_SIZE));
    layout->size = read_ints(arena, json_array_get(node, OC_TENSOR_SIZE), layout->rank);
    if (!output->dtype || !output->device || !output->format || !layout->size)
        return false;

    oc_dtype dtype;
    if (oc_dtype_from_torch_name(output->dtype, &dtype)) {
        output->dtype = oc_dtype_describe(dtype)->name;
        output->element_bytes = oc_dtype_describe(dtype)->bytes;
    }
    if (!g_str_equal(output->format, "strided"))
        return true;
    layout->stride = read_ints(arena, json_array_get(node, OC_TENSOR_STRIDE), layout->rank);
    layout->offset = json_integer_value(json_array_get(node, OC_TENSOR_OFFSET));
    output->storage_bytes = json_integer_value(json_array_get(node, OC_TENSOR_STORAGE_BYTES));
    output->storage = (int)json_integer_value(json_array_get(node, OC_TENSOR_STORAGE));
    output->bytes =
        find_bytes(r->raw, json_array_get(node, OC_TENSOR_FIRST_BYTE), output->storage_bytes);
    output->is_conj = json_is_true(json_array_get(node, OC_TENSOR_CONJ));
    output->is_neg = json_is_true(json_array_get(node, OC_TENSOR_NEG));
    return layout->stride != NULL;
}

static bool read_node(reader *r, const json_t *node, int slot, bool is_root)
{
    const char *type = text_at(r->arena, node, 0);
    if (!type)
        return false;
    bool is_tuple = g_str_equal(type, "tuple");
    if (is_tuple || g_str_equal(type, "list")) {
        g_string_append_c(r->structure, '[');
        for (size_t i = 1; i < json_array_size(node); i++) {
            g_string_append(r->structure, i > 1 ? ", " : "");
            if (!read_node(r, json_array_get(node, i), is_root && is_tuple ? (int)i - 1 : slot,
                           false))
                return false;
        }
        g_string_append_c(r->structure, ']');
        return true;
    }
    oc_output output = {.type = type, .slot = slot};
    if (!g_str_equal(type, "tensor")) {
        g_string_append(r->structure, type);
        output.number = text_at(r->arena, node, 1);
    } else if (read_tensor(r, node, &output)) {
        g_string_append(r->structure, output.layout.stride ? type : output.format);
        g_string_append_c(r->structure, '@');
        g_string_append(r->structure, output.device);
    } else {
        return false;
    }
    g_array_append_val(r->outputs, output);
    return true;
}

/* A field that the reply lacks is an empty list. */
static bool read_list(oc_observation *observation, const char *field, oc_output_list *list,
                      const char **structure)
{
    const json_t *node = oc_observation_fact(observation, field);
    if (!node)
        return true;
    g_autoptr(GArray) outputs = g_array_new(false, false, sizeof(oc_output));
    g_autoptr(GString) text = g_string_new(NULL);
    oc_arena *arena = observation->arena;
    if (!read_node(&(reader){arena, outputs, text, observation->raw}, node, 0, true))
        return false;
    if (structure)
        *structure = oc_arena_text(arena, text->str);
    *list = (oc_output_list){(int)outputs->len,
                             oc_arena_copy(arena, outputs->data, outputs->len * sizeof(oc_output))};
    return true;
}

static bool has_only_tensors(oc_output_list list)
{
    for (int i = 0; i < list.count; i++)
        if (!list.items[i].dtype)
            return false;
    return true;
}

static bool read_tensors(oc_observation *observation, const char *field, oc_output_list *list)
{
    return read_list(observation, field, list, NULL) && has_only_tensors(*list);
}

static bool read_returned(oc_observation *observation)
{
    oc_output_list outputs = {0};
    observation->structure = "";
    bool sound = read_list(observation, "returned", &outputs, &observation->structure) &&
                 read_list(observation, "held_before", &observation->held_before, NULL) &&
                 read_list(observation, "held_after", &observation->held_after, NULL) &&
                 read_tensors(observation, "before", &observation->before) &&
                 read_tensors(observation, "inputs", &observation->inputs) &&
                 read_tensors(observation, "gradients", &observation->gradients) &&
                 read_tensors(observation, "received", &observation->received);
    observation->output_count = outputs.count;
    observation->outputs = outputs.items;
    return sound;
}

static bool read_raised(oc_observation *observation, const json_t *reply)
{
    oc_arena *arena = observation->arena;
    const json_t *call = json_object_get(reply, "call");
    observation->exception =
        oc_arena_text(arena, json_string_value(json_object_get(reply, "raised")));
    observation->message =
        oc_arena_text(arena, json_string_value(json_object_get(reply, "message")));
    observation->source = oc_arena_text(arena, json_string_value(json_object_get(reply, "source")));
    if (json_is_integer(call))
        observation->call = (int)json_integer_value(call);
    return observation->exception && observation->message;
}

oc_observation *oc_observation_parse(const json_t *reply, GBytes *raw)
{
    bool has_returned = json_object_get(reply, "returned") || json_object_get(reply, "traced");
    g_autoptr(oc_observation) observation =
        oc_observation_new(has_returned ? OC_RETURNED : OC_RAISED, NULL);
    observation->reply = json_incref((json_t *)reply);
    observation->raw = raw ? g_bytes_ref(raw) : NULL;
    bool sound = has_returned ? read_returned(observation) : read_raised(observation, reply);
    return sound ? g_steal_pointer(&observation) : NULL;
}

char *oc_output_print(const oc_output *output)
{
    if (!output->dtype)
        return g_strdup(output->type);
    const oc_layout *layout = &output->layout;
    GString *text = g_string_new(output->dtype);
    oc_ints_print(text, layout->size, layout->rank);
    if (!layout->stride)
        g_string_append_printf(text, "{%s}", output->format);
    else if (!oc_layout_has_default_strides(layout))
        oc_ints_print(text, layout->stride, layout->rank);
    if (layout->offset)
        g_string_append_printf(text, "{offset=%" PRId64 "}", layout->offset);
    return g_string_free(text, false);
}

static char *print_error(const oc_observation *observation)
{
    const char *message = observation->message + strspn(observation->message, " \n");
    g_autofree char *line =
        g_strndup(message, MIN(strcspn(message, "\n"), LONGEST_PRINTED_MESSAGE));
    g_autofree char *valid = g_utf8_make_valid(line, -1);
    return g_strdup_printf(*valid ? "%s: %s" : "%s%s", observation->exception, g_strchomp(valid));
}

char *oc_observation_print(const oc_observation *observation)
{
    if (observation->outcome == OC_RAISED)
        return print_error(observation);
    if (observation->outcome != OC_RETURNED)
        return g_strdup(observation->message);
    GString *text = g_string_new(observation->output_count ? "" : "no outputs");
    for (int i = 0; i < MIN(observation->output_count, MOST_PRINTED_OUTPUTS); i++) {
        g_autofree char *output = oc_output_print(&observation->outputs[i]);
        g_string_append_printf(text, "%s%s", i ? ", " : "", output);
    }
    if (observation->output_count > MOST_PRINTED_OUTPUTS)
        g_string_append_printf(text, " and %d more",
                               observation->output_count - MOST_PRINTED_OUTPUTS);
    return g_string_free(text, false);
}
