#include "reports/conformance/moves.h"

#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

enum { MOST_LISTED = 40 };

typedef struct {
    const char *op;
    oc_dtype dtype;
    oc_conformity before, after;
} move;

static void add_moves(GArray *moves, const char *op, const oc_table_row *older,
                      const oc_table_row *newer)
{
    for (oc_dtype dtype = 0; dtype < OC_DTYPE_COUNT; dtype++) {
        move one = {op, dtype, oc_table_cell_state(older, dtype),
                    oc_table_cell_state(newer, dtype)};
        if (one.before != one.after)
            g_array_append_val(moves, one);
    }
}

/* What got worse comes first. */
static int by_loss(const void *left, const void *right)
{
    const move *a = left, *b = right;
    return (b->after < b->before) - (a->after < a->before);
}

static GArray *list_moves(const oc_table *older, const oc_table *newer)
{
    GArray *moves = g_array_new(false, false, sizeof(move));
    for (const oc_table_row *row = newer->rows; row < newer->rows + newer->row_count; row++)
        add_moves(moves, row->op->op, oc_table_find_row(older, row->op->op), row);
    for (const oc_table_row *row = older->rows; row < older->rows + older->row_count; row++)
        if (!oc_table_find_row(newer, row->op->op))
            add_moves(moves, row->op->op, row, NULL);
    g_array_sort(moves, by_loss);
    return moves;
}

static void print_for_people(FILE *stream, const oc_table *older, const oc_table *newer)
{
    g_autoptr(GArray) moves = list_moves(older, newer);
    g_autoptr(GString) lines = g_string_new(NULL);
    int moved = 0, gained = 0, lost = 0;
    for (guint i = 0; i < moves->len; i++) {
        const move *m = &g_array_index(moves, move, i);
        gained += m->before == OC_NOT_TRIED;
        lost += m->after == OC_NOT_TRIED;
        if (m->before != OC_NOT_TRIED && m->after != OC_NOT_TRIED && moved++ < MOST_LISTED)
            g_string_append_printf(lines, "%s %s: %s -> %s\n", m->op,
                                   oc_dtype_describe(m->dtype)->name,
                                   oc_conformity_names[m->before], oc_conformity_names[m->after]);
    }
    if (moved == 0 && !newer->is_vendors)
        return;
    if (moved > MOST_LISTED)
        g_string_append_printf(lines, "and %d more, which --cells lists\n", moved - MOST_LISTED);
    g_autofree char *heading = g_strconcat("conformance of ", newer->target, NULL),
                    *before = oc_table_print_share(older), *after = oc_table_print_share(newer),
                    *cells = g_strdup_printf("%d moved, %d newly tried, %d no longer tried", moved,
                                             gained, lost);
    oc_terminal_print_styled(stream, OC_STYLE_STRONG, heading);
    fputc('\n', stream);
    oc_terminal_print_field(stream, "before", before);
    oc_terminal_print_field(stream, "after", after);
    oc_terminal_print_field(stream, "cells", cells);
    oc_terminal_print_field(stream, "moved", lines->str);
}

static void print_json(FILE *stream, const oc_table *older, const oc_table *newer)
{
    g_autoptr(GArray) moves = list_moves(older, newer);
    for (guint i = 0; i < moves->len; i++) {
        const move *m = &g_array_index(moves, move, i);
        oc_json_print_line(stream, json_pack("{so so ss ss ss}", "target",
                                             oc_json_text(newer->target), "op", oc_json_text(m->op),
                                             "dtype", oc_dtype_describe(m->dtype)->name, "before",
                                             oc_conformity_names[m->before], "after",
                                             oc_conformity_names[m->after]));
    }
}

static void for_each_pair(FILE *stream, const oc_snapshot *older, const oc_snapshot *newer,
                          void (*print)(FILE *, const oc_table *, const oc_table *))
{
    g_autoptr(GPtrArray) before = oc_tables_of(older), after = oc_tables_of(newer);
    for (guint i = 0; i < after->len; i++)
        for (guint k = 0; k < before->len; k++) {
            const oc_table *a = before->pdata[k], *b = after->pdata[i];
            if (g_str_equal(a->target, b->target))
                print(stream, a, b);
        }
}

void oc_moves_print(FILE *stream, const oc_snapshot *older, const oc_snapshot *newer)
{
    for_each_pair(stream, older, newer, print_for_people);
}

void oc_moves_print_json(FILE *stream, const oc_snapshot *older, const oc_snapshot *newer)
{
    for_each_pair(stream, older, newer, print_json);
}
