/* opconform learn: what operators without a rule take, as a rule file to edit. */
#include "harness/commands/commands.h"
#include "harness/run/learning.h"
#include "harness/run/selection.h"

#include <stdio.h>

static char *globs;

static const GOptionEntry learn_options[] = {
    {"ops", 0, 0, G_OPTION_ARG_FILENAME, &globs,
     "The operators to learn (default: those that the files call)", "GLOB,..."},
    {NULL}};

static void name_the_others(const oc_subject *subject, const GPtrArray *ops)
{
    for (guint i = 0; i < ops->len; i++) {
        const char *name = ((const oc_op *)ops->pdata[i])->name;
        if (!oc_rulebook_find(subject->drawing_rules, name))
            oc_cli_message("%s: nothing learnt; it needs an example call that eager runs", name);
    }
}

static oc_exit learn(char **files, GError **error)
{
    if (!*files && !globs) {
        oc_fail(error, OC_ERROR_INPUT, "give a file of example calls, or --ops");
        return OC_EXIT_BY_ERROR;
    }
    g_autoptr(GPtrArray) examples = NULL;
    if (!oc_seed_files_read(*files ? files : NULL, &examples, error))
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_subject) subject = oc_subject_start(&(oc_subject_needs){.lanes = "eager"}, error);
    g_autoptr(oc_seeds) seeds =
        subject && examples ? oc_seed_files_fit(examples, subject->catalog, error) : NULL;
    g_autoptr(GPtrArray) ops = *error ? NULL : oc_select_ops(subject->catalog, seeds, globs, error);
    g_autofree char *text = ops ? oc_learn_rules(subject, ops, seeds, error) : NULL;
    if (!text || !oc_subject_draw_from(subject, text, error))
        return OC_EXIT_BY_ERROR;
    name_the_others(subject, ops);
    fputs(text, stdout);
    if (!*text)
        oc_fail(error, OC_ERROR_INPUT, "no rule was learnt; an operator that has one keeps it");
    return *text ? OC_EXIT_OK : OC_EXIT_BY_ERROR;
}

const oc_command oc_learn_command = {
    .name = "learn",
    .operands = "[FILE.cases...]",
    .summary = "Learn from example calls what operators take, and print it as a rule file",
    .examples = "  opconform learn examples.cases --load mylib.py > mylib.rules\n"
                "  opconform learn --ops 'mylib.*' --load mylib.py\n",
    .options = (const GOptionEntry *const[]){learn_options, oc_python_option, oc_load_option,
                                             oc_settings_options, NULL},
    .run = learn,
};
