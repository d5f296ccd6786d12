#include "harness/commands/manual.h"

#include "oracles/findings/finding.h"

#include <string.h>

/* The entries of all of a command's tables. */
static GPtrArray *list_options(const oc_command *command)
{
    GPtrArray *options = g_ptr_array_new();
    for (const GOptionEntry *const *table = command->options; *table; table++)
        for (const GOptionEntry *option = *table; option->long_name; option++)
            if (!(option->flags & G_OPTION_FLAG_HIDDEN))
                g_ptr_array_add(options, (GOptionEntry *)option);
    return options;
}

/* Keeps hyphens and quotes ASCII, so that examples can be pasted, and no line becomes a request. */
static void print_roff(FILE *stream, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '-')
            fputs("\\-", stream);
        else if (*at == '\\')
            fputs("\\e", stream);
        else if (*at == '\'')
            fputs("\\(aq", stream);
        else if (*at == '~')
            fputs("\\(ti", stream);
        else if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&.", stream);
        else
            fputc(*at, stream);
    }
}

static void print_option(FILE *stream, const GOptionEntry *option)
{
    fputs(".TP\n", stream);
    if (option->short_name)
        fprintf(stream, "\\fB\\-%c\\fR, ", option->short_name);
    fputs("\\fB\\-\\-", stream);
    print_roff(stream, option->long_name);
    if (option->arg_description) {
        fputs("\\fR \\fI", stream);
        print_roff(stream, option->arg_description);
    }
    fputs("\\fR\n", stream);
    print_roff(stream, option->description);
    fputs(".\n", stream);
}

static void print_command(FILE *stream, const oc_command *command)
{
    g_autofree char *usage =
        g_strchomp(g_strdup_printf("%s [OPTION...] %s", command->name, command->operands));
    fputs(".SS opconform ", stream);
    print_roff(stream, usage);
    fputc('\n', stream);
    print_roff(stream, command->summary);
    fputs(".\n", stream);
    g_autoptr(GPtrArray) options = list_options(command);
    for (guint i = 0; i < options->len; i++)
        print_option(stream, options->pdata[i]);
    fputs(".PP\nExamples:\n.EX\n", stream);
    print_roff(stream, command->examples);
    fputs(".EE\n", stream);
}

void oc_manual_print_page(FILE *stream, const oc_command *const *commands, size_t count)
{
    fputs(".TH OPCONFORM 1 \"\" \"opconform " OC_VERSION "\"\n"
          ".SH NAME\nopconform \\- conformance tests for PyTorch operators\n"
          ".SH SYNOPSIS\n.B opconform\n.I COMMAND\n.RI [ OPTION ...]\n"
          ".SH DESCRIPTION\n" OC_PURPOSE "\n"
          "Results go to standard output, and progress and messages to standard error.\n"
          ".SH COMMANDS\n",
          stream);
    for (size_t i = 0; i < count; i++)
        print_command(stream, commands[i]);
    fputs(".SH ENVIRONMENT\n"
          ".TP\n.B OPCONFORM_PYTHON\nThe interpreter to test, unless \\-\\-python names one.\n"
          ".TP\n.B XDG_CACHE_HOME\nCompiled kernels are kept in opconform/compiled under it.\n"
          ".TP\n.B NO_COLOR\nTurns colour off.\n"
          ".SH EXIT STATUS\n"
          ".TP\n.B 0\nNothing unexpected.\n"
          ".TP\n.B 1\nFindings that the baseline does not list.\n"
          ".TP\n.B 2\nBad usage or input.\n"
          ".TP\n.B 3\nThe harness or its environment failed, or a run compared nothing.\n"
          ".TP\n.B 125\nFrom check and repro: this build cannot run the case.\n"
          ".SH SEE ALSO\nThe full manual is installed in\n.IR share/doc/opconform .\n",
          stream);
}

/* The option tables are looked up by "COMMAND" and by "COMMAND OPTION". */
static const char completer[] =
    "_opconform() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]}\n"
    "    local command=${COMP_WORDS[1]} words='' chosen=''\n"
    "    # Bash splits --format=html into three words.\n"
    "    [[ $word != = ]] || word=\n"
    "    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    if ((COMP_CWORD == 1)); then\n"
    "        words=$(_opconform_words '')\n"
    "    elif [[ $word == -* ]]; then\n"
    "        words=$(_opconform_words \"$command\")\n"
    "    else\n"
    "        words=$(_opconform_words \"$command $option\")\n"
    "        [[ $word != *,* ]] || chosen=${word%,*},\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen -P \"$chosen\" -W \"$words\" -- \"${word##*,}\")\n"
    "}\n\n"
    "complete -o default -F _opconform opconform\n";

static char *join_names(const char *const *names, int count)
{
    GString *words = g_string_new(names[0]);
    for (int i = 1; i < count; i++)
        g_string_append_printf(words, " %s", names[i]);
    return g_string_free(words, false);
}

/* The values that an option can take, or NULL to complete file names. */
static char *list_values(const GOptionEntry *option)
{
    if (g_str_equal(option->long_name, "lanes"))
        return oc_lane_join_names(" ", 0);
    if (g_str_equal(option->long_name, "kind"))
        return join_names(oc_kind_names, OC_KIND_COUNT);
    const char *values = option->arg_description;
    if (values && g_ascii_islower(*values) && strchr(values, '|'))
        return g_strdelimit(g_strdup(values), "|", ' ');
    return NULL;
}

static void print_words(FILE *stream, const oc_command *command)
{
    g_autoptr(GPtrArray) options = list_options(command);
    fprintf(stream, "    %s) echo --help", command->name);
    for (guint i = 0; i < options->len; i++)
        fprintf(stream, " --%s", ((const GOptionEntry *)options->pdata[i])->long_name);
    fputs(" ;;\n", stream);
    for (guint i = 0; i < options->len; i++) {
        const GOptionEntry *option = options->pdata[i];
        g_autofree char *values = list_values(option);
        if (values)
            fprintf(stream, "    '%s --%s') echo %s ;;\n", command->name, option->long_name,
                    values);
    }
}

void oc_manual_print_completion(FILE *stream, const oc_command *const *commands, size_t count)
{
    fputs("# shellcheck shell=bash\n"
          "# Written by 'opconform --bash-completion'.\n\n"
          "_opconform_words() {\n"
          "    case $1 in\n"
          "    '') echo --help --version",
          stream);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, " %s", commands[i]->name);
    fputs(" ;;\n", stream);
    for (size_t i = 0; i < count; i++)
        print_words(stream, commands[i]);
    fprintf(stream, "    esac\n}\n\n%s", completer);
}
