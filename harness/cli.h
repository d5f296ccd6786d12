/* What the commands share: their table entry, option parsing and exit codes. */
#pragma once

#include "oracles/findings/triage.h"

typedef enum {
    OC_EXIT_OK = 0,
    OC_EXIT_FINDINGS = 1,
    OC_EXIT_USAGE = 2,
    OC_EXIT_FAILURE = 3,
    OC_EXIT_CANNOT_RUN = 125,
    OC_EXIT_BY_ERROR = -1, /* the command set its GError, whose code decides */
} oc_exit;

typedef struct {
    const char *name;
    const char *operands;     /* as the usage line shows them, where [] and ... set their number */
    bool passes_arguments_on; /* options end at the first operand */
    const char *summary;
    const char *examples;
    const GOptionEntry *const *options; /* tables, then NULL */
    /* `operands` ends with NULL. */
    oc_exit (*run)(char **operands, GError **error);
} oc_command;

/* Options that several commands take. Text options use G_OPTION_ARG_FILENAME, which passes bytes
 * through in any locale. */
typedef struct {
    char *db; /* never NULL once parsed */
    gboolean json;
    gboolean all;
    gint64 run;         /* OC_LATEST_RUN unless given */
    oc_impacts impacts; /* every one, unless given */
} oc_common_options;

extern oc_common_options oc_options;
extern const GOptionEntry oc_db_option[], oc_json_option[], oc_all_option[], oc_run_option[],
    oc_impact_option[];

/* Parses the command's options, runs it, reports its error and returns the exit code. */
int oc_cli_execute(const oc_command *command, char **argv);

/* A line on stderr, after "opconform: ". */
void oc_cli_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Whether both paths lead to one existing file, which an output must then not overwrite. */
bool oc_cli_is_same_file(const char *left, const char *right);
