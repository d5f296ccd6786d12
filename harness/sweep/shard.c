#include "harness/sweep/shard.h"

bool oc_shard_parse(const char *text, oc_shard *shard, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    gint64 number, count;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_signed(parts[1], 10, 1, OC_MOST_SHARDS, &count, NULL) ||
        !g_ascii_string_to_signed(parts[0], 10, 1, count, &number, NULL))
        return oc_fail(error, OC_ERROR_INPUT,
                       "--shard %s: expected I/N with I from 1 to N, such as 1/4, and N up to %d",
                       text, OC_MOST_SHARDS);
    *shard = (oc_shard){(int)number, (int)count};
    return true;
}

static int64_t first_block(oc_deal deal)
{
    return (deal.shard.number - 1 + deal.turn) % deal.shard.count;
}

int64_t oc_deal_count(oc_deal deal, int64_t cases)
{
    int64_t round = (int64_t)deal.block * deal.shard.count;
    int64_t in_last_round = cases % round - first_block(deal) * deal.block;
    return cases / round * deal.block + CLAMP(in_last_round, 0, deal.block);
}

int64_t oc_deal_index(oc_deal deal, int64_t place)
{
    return (place / deal.block * deal.shard.count + first_block(deal)) * deal.block +
           place % deal.block;
}
