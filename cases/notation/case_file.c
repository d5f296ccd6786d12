#include "cases/notation/case_file.h"

#include "cases/base/text_file.h"
#include "cases/model/limits.h"
#include "cases/notation/scanner.h"

static void free_listed_case(gpointer pointer)
{
    oc_listed_case *listed = pointer;
    if (!listed)
        return;
    oc_case_free(listed->c);
    g_free(listed->origin);
    g_free(listed);
}

GPtrArray *oc_case_list_new(void)
{
    return g_ptr_array_new_with_free_func(free_listed_case);
}

bool oc_line_is_blank_or_comment(const char *line)
{
    oc_scanner scanner = {.line = line, .at = line};
    return !*oc_scanner_peek(&scanner);
}

bool oc_case_file_read(const char *path, GPtrArray *list, GError **error)
{
    g_autoptr(oc_text_file) file = oc_text_file_read(path, OC_MAX_CASE_FILE_BYTES, error);
    if (!file)
        return false;
    for (const char *line; (line = oc_text_file_next(file));) {
        if (oc_line_is_blank_or_comment(line))
            continue;
        g_autofree char *origin = g_strdup_printf("%s:%d", path, oc_text_file_line_number(file));
        oc_case *c = oc_case_parse(line, error);
        if (!c) {
            g_prefix_error(error, "%s:", origin);
            return false;
        }
        oc_listed_case *listed = g_new(oc_listed_case, 1);
        *listed = (oc_listed_case){c, g_steal_pointer(&origin)};
        g_ptr_array_add(list, listed);
    }
    return true;
}
