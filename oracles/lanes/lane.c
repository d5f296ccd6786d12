#include "oracles/lanes/lane.h"

#include <string.h>

static bool is_family(const oc_lane *row)
{
    return g_str_has_suffix(row->name, ":");
}

static const oc_lane *find_row(const char *name)
{
    for (const oc_lane *row = oc_lanes; row->name; row++)
        if (is_family(row) ? g_str_has_prefix(name, row->name) : g_str_equal(name, row->name))
            return row;
    return NULL;
}

/* Members of a family are made on first use, and last as long as the table does. */
static const oc_lane *find_member(const oc_lane *family, const char *name)
{
    static GMutex lock;
    static GHashTable *members;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    members = members ? members : g_hash_table_new(g_str_hash, g_str_equal);
    oc_lane *member = g_hash_table_lookup(members, name);
    if (!member) {
        member = g_memdup2(family, sizeof *family);
        member->name = g_intern_string(name);
        g_autofree char *words =
            g_strconcat(family->in_words, " ", name + strlen(family->name), NULL);
        member->in_words = g_intern_string(words);
        member->backend = member->name + strlen(family->name);
        g_hash_table_insert(members, (char *)member->name, member);
    }
    return member;
}

const oc_lane *oc_lane_find(const char *name)
{
    const oc_lane *row = name ? find_row(name) : NULL;
    if (!row || !is_family(row))
        return row;
    /* The backend goes into requests, scripts and cells as it is. */
    const char *backend = name + strlen(row->name);
    bool is_name =
        *backend && !backend[strspn(backend, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.")];
    return is_name ? find_member(row, name) : NULL;
}

char *oc_lane_join_names(const char *separator, unsigned traits)
{
    GString *names = g_string_new(NULL);
    for (const oc_lane *row = oc_lanes; row->name; row++)
        if ((row->traits & traits) == traits)
            g_string_append_printf(names, "%s%s%s", names->len ? separator : "", row->name,
                                   is_family(row) ? "NAME" : "");
    return g_string_free(names, false);
}

bool oc_lane_has(const oc_lane *lane, unsigned traits)
{
    return lane && lane->traits & traits;
}

bool oc_lane_compiles(const oc_lane *lane)
{
    return oc_lane_has(lane, OC_LANE_COMPILES);
}

bool oc_lane_shares_graphs(const oc_lane *lane)
{
    return oc_lane_compiles(lane) && !oc_lane_has(lane, OC_LANE_FOREIGN);
}

bool oc_lane_is_torch_compile(const oc_lane *lane)
{
    return oc_lane_shares_graphs(lane) && !oc_lane_has(lane, OC_LANE_EXPORTS);
}

bool oc_lane_doubts_eager(const oc_lane *lane)
{
    return lane && lane->output > OC_YIELDS_VALUES;
}

bool oc_lane_waits_for_eager(const oc_lane *lane)
{
    return lane->output >= OC_YIELDS_VALUES && lane != OC_LANE_EAGER;
}

bool oc_lane_uses_dispatchers(const oc_lane *lane)
{
    return lane->alternate && lane->output < OC_YIELDS_VALUES;
}

bool oc_lane_builds_on(const oc_lane *lane, const oc_lane *base)
{
    if (oc_lane_find(lane->also_builds_on) == base)
        return true;
    do
        lane = oc_lane_find(lane->builds_on);
    while (lane && lane != base);
    return lane != NULL;
}

const oc_lane *oc_lane_for_tracing(char symbol)
{
    const oc_lane *row = oc_lanes;
    while (row->name && (row->output >= OC_YIELDS_VALUES || row->symbol != symbol))
        row++;
    g_assert(row->name);
    return row;
}

const oc_lane *oc_lane_yielding(oc_lane_output output)
{
    const oc_lane *row = oc_lanes;
    while (row->name && row->output != output)
        row++;
    g_assert(row->name);
    return row;
}

const oc_lane *oc_lane_with(oc_lane_trait trait)
{
    const oc_lane *row = oc_lanes;
    while (row->name && !oc_lane_has(row, trait))
        row++;
    g_assert(row->name);
    return row;
}

int oc_lane_compare(const oc_lane *a, const oc_lane *b)
{
    ptrdiff_t order = a == b ? 0 : find_row(a->name) - find_row(b->name);
    return order ? (int)order : strcmp(a->name, b->name);
}
