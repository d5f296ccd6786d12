/* Shares the time that a timed sweep spends in Inductor among sets of its flags. The cases of a
 * turn get one set, so that they can share a graph. Threads may share a search. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct oc_flag_search oc_flag_search;

/* A set is left out if `config`, the run's own, has one of its keys. With `has_feedback`, flags
 * that users seldom set are tried too. */
oc_flag_search *oc_flag_search_new(const json_t *config, bool has_feedback);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_flag_search, g_free)

/* As a case holds them; often NULL. */
const char *oc_flag_search_take(oc_flag_search *search);
/* `has_news`: the turn was the first to reach some line. */
void oc_flag_search_charge(oc_flag_search *search, const char *flags, gint64 elapsed_us,
                           bool has_news);
