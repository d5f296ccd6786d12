#include "cases/base/spelling.h"
#include "harness/commands/commands.h"
#include "harness/commands/manual.h"
#include "harness/replay/git_bisect.h"

#include <locale.h>
#include <malloc.h>
#include <stdio.h>

enum { MOST_TYPOS = 2 };

static const oc_command *const commands[] = {
    &oc_run_command,     &oc_check_command,   &oc_findings_command, &oc_show_command,
    &oc_reduce_command,  &oc_triage_command,  &oc_repro_command,    &oc_bisect_command,
    &oc_compare_command, &oc_ops_command,     &oc_report_command,   &oc_import_command,
    &oc_capture_command, &oc_devices_command, &oc_merge_command,    &oc_prune_command,
    &oc_learn_command,   &oc_locate_command,
};

static void print_help(FILE *stream)
{
    fputs("Usage: opconform COMMAND [OPTION...]\n\n" OC_PURPOSE "\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  opconform run --time 60s\n"
          "  opconform check 'aten.add.Tensor(f32[2,3][1,2], f32[3])'\n"
          "  opconform report --format csv -o findings.csv\n\n"
          "Exit codes: 0 nothing unexpected, 1 findings, 2 bad usage or input, 3 the harness or\n"
          "its environment failed, 125 (check, repro) this build cannot run the case.\n\n"
          "'opconform COMMAND --help' lists a command's options; --version prints the version.\n",
          stream);
}

static int execute(const char *name, char **argv)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(name, commands[i]->name))
            return oc_cli_execute(commands[i], argv);
        g_ptr_array_add(names, (char *)commands[i]->name);
    }
    g_autofree char *suggestion = oc_spelling_suggest(name, names, MOST_TYPOS);
    if (*name == '-')
        oc_cli_message("expected a command before '%s' (see 'opconform --help')", name);
    else
        oc_cli_message("unknown command '%s'%s (see 'opconform --help')", name, suggestion);
    return OC_EXIT_USAGE;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return OC_EXIT_USAGE;
    }
    const char *name = argv[1];
    if (g_str_equal(name, "help") && argc > 2 && *argv[2] != '-')
        return execute(argv[2], (char *[]){argv[2], "--help", NULL});
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help")) {
        print_help(stdout);
        return OC_EXIT_OK;
    }
    if (g_str_equal(name, "--version")) {
        puts("opconform " OC_VERSION);
        return OC_EXIT_OK;
    }
    if (g_str_equal(name, "--man-page")) {
        oc_manual_print_page(stdout, commands, G_N_ELEMENTS(commands));
        return OC_EXIT_OK;
    }
    if (g_str_equal(name, "--bash-completion")) {
        oc_manual_print_completion(stdout, commands, G_N_ELEMENTS(commands));
        return OC_EXIT_OK;
    }
    return execute(name, argv + 1);
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers in cases and reports must not follow the locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
#ifdef M_MMAP_THRESHOLD
    /* Left to adapt, glibc would keep the memory of the largest case for good. */
    mallopt(M_MMAP_THRESHOLD, 256 * 1024);
#endif
    g_auto(GStrv) as_typed = g_strdupv(argv);
    return oc_git_bisect_guard(as_typed, dispatch(argc, argv));
}
