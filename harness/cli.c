#include "harness/cli.h"

#include "reports/formats/terminal.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

oc_common_options oc_options;

const GOptionEntry oc_db_option[] = {{"db", 0, 0, G_OPTION_ARG_FILENAME, &oc_options.db,
                                      "The database (default: opconform.db)", "FILE"},
                                     {NULL}};
const GOptionEntry oc_json_option[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &oc_options.json, "Print one JSON object a line", NULL},
    {NULL}};
const GOptionEntry oc_all_option[] = {
    {"all", 0, 0, G_OPTION_ARG_NONE, &oc_options.all,
     "Include findings that are out of contract, and guards that are tuning thresholds", NULL},
    {NULL}};
const GOptionEntry oc_run_option[] = {
    {"run", 0, 0, G_OPTION_ARG_INT64, &oc_options.run, "Use run N, not the latest", "N"}, {NULL}};

static char *impact_names;

const GOptionEntry oc_impact_option[] = {
    {"impact", 0, 0, G_OPTION_ARG_FILENAME, &impact_names,
     "Count only findings with these impacts, such as wrong_result,crash", "A,B"},
    {NULL}};

void oc_cli_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    fputs("opconform: ", stderr);
    for (char **line = lines; *line; line++) {
        oc_terminal_print_text(stderr, *line);
        fputc('\n', stderr);
    }
}

static oc_exit exit_for(const GError *error)
{
    if (error->domain == G_OPTION_ERROR || g_error_matches(error, OC_ERROR, OC_ERROR_INPUT))
        return OC_EXIT_USAGE;
    if (g_error_matches(error, OC_ERROR, OC_ERROR_UNSUPPORTED))
        return OC_EXIT_CANNOT_RUN;
    return OC_EXIT_FAILURE;
}

/* GOption takes "-j 4" but not "-j4". The words live as long as the program. */
static char **split_short_options(char **argv)
{
    static GPtrArray *words;
    words = g_ptr_array_new();
    for (bool is_past_options = false; *argv; argv++) {
        is_past_options |= g_str_equal(*argv, "--");
        bool is_joined =
            !is_past_options && g_str_has_prefix(*argv, "-j") && g_ascii_isdigit((*argv)[2]);
        g_ptr_array_add(words, is_joined ? "-j" : *argv);
        if (is_joined)
            g_ptr_array_add(words, *argv + 2);
    }
    g_ptr_array_add(words, NULL);
    return (char **)words->pdata;
}

/* Returns the operands. */
static char **parse(const oc_command *command, char **argv, GError **error)
{
    g_autofree char *program = g_strconcat("opconform ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_set_prgname(program);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    for (const GOptionEntry *const *table = command->options; *table; table++)
        g_option_context_add_main_entries(context, *table, NULL);

    g_option_context_set_strict_posix(context, command->passes_arguments_on);
    if (!command->passes_arguments_on)
        argv = split_short_options(argv);
    int count = (int)g_strv_length(argv);
    if (!g_option_context_parse(context, &count, &argv, error))
        return NULL;
    argv[count] = NULL;
    char **operands = argv + 1;
    if (*operands && g_str_equal(*operands, "--"))
        operands++;

    g_auto(GStrv) words = g_strsplit(command->operands, " ", -1);
    guint given = g_strv_length(operands), listed = g_strv_length(words);
    if (given < listed && *words[given] != '[') {
        oc_fail(error, OC_ERROR_INPUT, "%s needs %s", command->name, command->operands);
        return NULL;
    }
    if (given > listed && !strstr(command->operands, "...")) {
        oc_fail(error, OC_ERROR_INPUT, "unexpected argument '%s'", operands[listed]);
        return NULL;
    }
    if (!oc_options.db)
        oc_options.db = g_strdup("opconform.db");
    return oc_impacts_parse(impact_names, &oc_options.impacts, error) ? operands : NULL;
}

int oc_cli_execute(const oc_command *command, char **argv)
{
    g_autoptr(GError) error = NULL;
    char **operands = parse(command, argv, &error);
    if (!operands) {
        oc_cli_message("%s (see 'opconform %s --help')", error->message, command->name);
        return OC_EXIT_USAGE;
    }
    oc_exit code = command->run(operands, &error);
    if (error) {
        oc_cli_message("%s", error->message);
        return code == OC_EXIT_BY_ERROR ? exit_for(error) : code;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        oc_cli_message("cannot write to standard output: %s", g_strerror(errno));
        return OC_EXIT_FAILURE;
    }
    return code;
}

bool oc_cli_is_same_file(const char *left, const char *right)
{
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
