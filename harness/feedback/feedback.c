#include "harness/feedback/feedback.h"

#include "cases/model/call.h"
#include "cases/notation/notation.h"
#include "harness/cli.h"
#include "harness/feedback/breeding.h"
#include "harness/feedback/corpus.h"
#include "harness/feedback/patch.h"
#include "harness/feedback/reach.h"
#include "harness/feedback/trim.h"
#include "harness/workers/stop.h"
#include "reports/baseline/baseline.h"

#include <string.h>

enum { LONGEST_KEPT_TEXT = 4000, MOST_LINES = 1 << 24, LEAST_REPLAYS = 8, PRICE_OF_A_MISS = 20 };
/* Of all turns, in percent. The rest of a patch's turns look for other ways to its lines. */
enum { TURNS_WITH_DESCENDANTS = 30, TURNS_NEAR_A_PATCH = 70, TURNS_AT_A_PATCH = 97 };

struct oc_feedback {
    oc_feedback_spec spec;
    GHashTable *ops;
    GMutex lock;
    oc_rng rng;
    bool is_blind; /* the workers cannot report lines */
    oc_reach *reach;
    oc_corpus *corpus; /* optional */
    oc_patch *patch;   /* optional */
    json_t *watched;
    GQueue waiting[OC_TRACK_COUNT]; /* entries of the corpus that have yet to run */
    GPtrArray *parents[OC_TRACK_COUNT];
    oc_trim_queue *untrimmed;
    guint read, replayed, kept; /* cases of the corpus */
};

void oc_feedback_free(oc_feedback *feedback)
{
    if (!feedback)
        return;
    for (int track = 0; track < OC_TRACK_COUNT; track++) {
        g_queue_clear(&feedback->waiting[track]);
        g_ptr_array_unref(feedback->parents[track]);
    }
    oc_trim_queue_free(feedback->untrimmed);
    g_hash_table_unref(feedback->ops);
    g_mutex_clear(&feedback->lock);
    oc_reach_free(feedback->reach);
    oc_corpus_free(feedback->corpus);
    oc_patch_free(feedback->patch);
    json_decref(feedback->watched);
    g_free(feedback);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_feedback, oc_feedback_free)

const oc_op *oc_feedback_op_of(const oc_feedback *feedback, const oc_case *c)
{
    const oc_catalog *catalog = feedback->spec.subject->catalog;
    if (oc_case_find_misfit(catalog, c, NULL))
        return NULL;
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    const oc_op *last = NULL;
    for (guint i = 0; i < calls->len; i++) {
        const oc_op *op = oc_catalog_find(catalog, ((const oc_value *)calls->pdata[i])->text);
        if (oc_baseline_find_skip(feedback->spec.baseline, op->name))
            return NULL;
        last = g_hash_table_contains(feedback->ops, op) ? op : last;
    }
    return last;
}

static oc_case *parse_if_allowed(const oc_feedback *feedback, const char *text)
{
    g_autoptr(oc_case) c = text ? oc_case_parse(text, NULL) : NULL;
    return c && oc_feedback_op_of(feedback, c) ? g_steal_pointer(&c) : NULL;
}

static void queue_corpus(oc_feedback *feedback)
{
    const GPtrArray *entries = oc_corpus_entries(feedback->corpus);
    feedback->read = entries->len;
    for (guint i = 0; i < entries->len; i++) {
        oc_corpus_entry *entry = entries->pdata[i];
        g_autoptr(oc_case) c = parse_if_allowed(feedback, entry->text);
        bool is_wanted = c && !feedback->patch;
        for (guint k = 0; c && feedback->patch && k < entry->places->len; k++)
            is_wanted |= oc_patch_add_lead(feedback->patch, entry->places->pdata[k], entry->text);
        if (!is_wanted)
            continue;
        g_queue_push_tail(&feedback->waiting[entry->track], entry);
        g_ptr_array_add(feedback->parents[entry->track], entry);
    }
}

static void lead_from_operators(oc_feedback *feedback)
{
    const oc_subject *subject = feedback->spec.subject;
    oc_generator generator = {subject->drawing_rules, .flavour = OC_FLAVOUR_PLAIN,
                              .catalog = subject->catalog};
    const char *place, *fault;
    json_t *names;
    json_object_foreach ((json_t *)oc_patch_operators(feedback->patch), place, names)
        for (size_t i = 0; i < json_array_size(names); i++) {
            const oc_op *op =
                oc_catalog_find(subject->catalog, json_string_value(json_array_get(names, i)));
            g_autoptr(oc_case) c = op ? oc_generate(&generator, op, 0, &fault) : NULL;
            g_autofree char *text = c && oc_feedback_op_of(feedback, c) ? oc_case_print(c) : NULL;
            if (text)
                oc_patch_add_lead(feedback->patch, place, text);
        }
}

oc_feedback *oc_feedback_open(oc_feedback_spec spec, GError **error)
{
    g_autoptr(oc_feedback) feedback = g_new(oc_feedback, 1);
    *feedback = (oc_feedback){spec, g_hash_table_new(NULL, NULL),
                              .rng = oc_rng_for(spec.seed, "feedback", 0), .reach = oc_reach_new()};
    g_mutex_init(&feedback->lock);
    feedback->untrimmed = oc_trim_queue_new(spec.jobs);
    for (int track = 0; track < OC_TRACK_COUNT; track++)
        feedback->parents[track] = g_ptr_array_new();
    for (guint i = 0; i < spec.ops->len; i++)
        g_hash_table_add(feedback->ops, spec.ops->pdata[i]);
    oc_template *template = spec.subject->template;
    json_auto_t *outline = oc_reach_outline(template, json_array(), false, error);
    if (!outline ||
        (spec.changed && !(feedback->patch = oc_patch_read(spec.changed, template, error))) ||
        (spec.corpus && !(feedback->corpus = oc_corpus_open(spec.corpus, !spec.changed, error))))
        return NULL;
    const char *obstacle = json_string_value(json_object_get(outline, "obstacle"));
    if ((feedback->is_blind = obstacle != NULL))
        oc_cli_message("%s sys.monitoring, so the run goes on without learning which lines its "
                       "cases reach",
                       obstacle);
    feedback->watched =
        feedback->patch ? json_deep_copy(oc_patch_watched(feedback->patch)) : json_object();
    if (feedback->corpus)
        queue_corpus(feedback);
    if (feedback->patch)
        lead_from_operators(feedback);
    return g_steal_pointer(&feedback);
}

static bool grows_corpus(const oc_feedback *feedback)
{
    return !feedback->patch && !feedback->is_blind;
}

static void credit(oc_feedback_listener *own, const oc_request *request, const char *text,
                   oc_source_line line)
{
    oc_feedback *feedback = own->feedback;
    g_autofree char *place = g_strconcat(line.file, ":", line.function, NULL);
    bool is_new;
    oc_corpus_entry *entry =
        oc_corpus_credit(feedback->corpus, text, (oc_track)own->track, place, &is_new);
    if (is_new)
        g_ptr_array_add(feedback->parents[own->track], entry);
    if (!entry->was_credited)
        oc_trim_queue_add(feedback->untrimmed, entry, request);
    entry->was_credited = true;
    oc_trim_queue_add_line(feedback->untrimmed, entry, request->target, line);
}

/* `text` is NULL for lines that no case can be kept for. */
static void take_lines(oc_feedback_listener *own, const oc_request *request, json_t *files,
                       const char *text)
{
    oc_feedback *feedback = own->feedback;
    const char *file, *function;
    json_t *functions, *lines;
    json_object_foreach (files, file, functions)
        json_object_foreach (functions, function, lines)
            for (size_t i = 0; i < json_array_size(lines); i++) {
                int line = (int)CLAMP(json_integer_value(json_array_get(lines, i)), 0, MOST_LINES);
                bool is_first = oc_reach_add(feedback->reach, file, line, text != NULL);
                own->has_news |= is_first;
                if (own->track >= 0 && json_object_get(feedback->watched, file))
                    own->has_hit |=
                        oc_patch_add_hit(feedback->patch, file, line, text, &feedback->rng);
                if (is_first && grows_corpus(feedback))
                    credit(own, request, text, (oc_source_line){file, line, function});
            }
}

static void hear(oc_listener *listener, const oc_request *request, json_t *reached)
{
    oc_feedback_listener *own = (oc_feedback_listener *)listener;
    /* A judge may derive a case that the notation cannot spell, such as one that is too large. */
    g_autofree char *text = own->track >= 0 ? oc_case_print(request->c) : NULL;
    g_autoptr(oc_case) c =
        text && strlen(text) <= LONGEST_KEPT_TEXT ? parse_if_allowed(own->feedback, text) : NULL;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&own->feedback->lock);
    take_lines(own, request, json_object_get(reached, "own"), c ? text : NULL);
    take_lines(own, request, json_object_get(reached, "shared"), NULL);
}

oc_feedback_listener oc_feedback_listen(oc_feedback *feedback)
{
    return (oc_feedback_listener){{feedback ? feedback->watched : NULL, hear}, feedback, -1};
}

void oc_feedback_batch_clear(oc_feedback_batch *batch)
{
    g_clear_pointer(&batch->cases, g_ptr_array_unref);
    g_clear_pointer(&batch->replayed, g_ptr_array_unref);
}

static oc_case *draw_parent(void *pool, oc_track track, oc_rng *rng)
{
    oc_feedback *feedback = pool;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&feedback->lock);
    if (feedback->patch)
        return parse_if_allowed(feedback, oc_patch_draw(feedback->patch, rng));
    const GPtrArray *parents = feedback->parents[track];
    const oc_corpus_entry *entry =
        parents->len ? parents->pdata[oc_rng_below(rng, (int)parents->len)] : NULL;
    return parse_if_allowed(feedback, entry ? entry->text : NULL);
}

static int share_of_turns(const oc_feedback *feedback)
{
    if (!feedback->patch)
        return TURNS_WITH_DESCENDANTS;
    return oc_patch_is_reached(feedback->patch, true) ? TURNS_AT_A_PATCH : TURNS_NEAR_A_PATCH;
}

oc_feedback_batch oc_feedback_draw(oc_feedback *feedback, const oc_generator *generator,
                                   oc_track track, const char *flags, int count)
{
    oc_feedback_batch batch = {g_ptr_array_new_with_free_func((GDestroyNotify)oc_case_free),
                               g_ptr_array_new()};
    g_mutex_lock(&feedback->lock);
    oc_rng rng =
        oc_rng_for(feedback->spec.seed, "relatives", oc_rng_between(&feedback->rng, 0, G_MAXINT32));
    rng.is_systematic = false;
    GQueue *waiting = &feedback->waiting[track];
    while (waiting->length > 0 && (int)batch.cases->len < MAX(count, LEAST_REPLAYS)) {
        oc_corpus_entry *entry = g_queue_pop_head(waiting);
        g_ptr_array_add(batch.replayed, entry);
        g_ptr_array_add(batch.cases, oc_case_parse(entry->text, NULL));
    }
    bool is_due = batch.cases->len == 0 && oc_rng_percent(&rng, share_of_turns(feedback));
    g_mutex_unlock(&feedback->lock);
    oc_breeder breeder = {generator, feedback->patch != NULL, draw_parent, feedback};
    for (int i = 0; is_due && i < count; i++) {
        g_autoptr(oc_case) c = oc_breed(&breeder, track, flags, &rng);
        if (c && oc_feedback_op_of(feedback, c))
            g_ptr_array_add(batch.cases, g_steal_pointer(&c));
    }
    batch.is_alone = feedback->patch && batch.cases->len > 0;
    return batch;
}

void oc_feedback_settle(oc_feedback *feedback, const oc_feedback_batch *batch)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&feedback->lock);
    for (guint i = 0; i < batch->replayed->len; i++)
        ((oc_corpus_entry *)batch->replayed->pdata[i])->has_run = true;
    feedback->replayed += batch->replayed->len;
}

void oc_feedback_trim(oc_feedback *feedback, oc_worker *const workers[2])
{
    g_mutex_lock(&feedback->lock);
    g_autoptr(oc_trim_job) job = oc_trim_queue_take(feedback->untrimmed);
    g_mutex_unlock(&feedback->lock);
    if (!job)
        return;
    gint64 start = g_get_monotonic_time();
    g_autofree char *text =
        oc_trim(feedback->spec.subject, workers[oc_lane_compiles(job->target.lane)], job);
    g_autoptr(oc_case) c = parse_if_allowed(feedback, text);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&feedback->lock);
    oc_trim_queue_charge(feedback->untrimmed, g_get_monotonic_time() - start);
    if (c && strlen(text) <= LONGEST_KEPT_TEXT) {
        g_free(job->entry->text);
        job->entry->text = g_steal_pointer(&text);
    }
}

int oc_feedback_price(oc_feedback *feedback, const oc_feedback_listener *listener)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&feedback->lock);
    return feedback->patch && oc_patch_is_reached(feedback->patch, false) && !listener->has_hit
               ? PRICE_OF_A_MISS
               : 1;
}

bool oc_feedback_save_corpus(oc_feedback *feedback, GError **error)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&feedback->lock);
    return !grows_corpus(feedback) || oc_corpus_save(feedback->corpus, &feedback->kept, error);
}

bool oc_feedback_save_reach(oc_feedback *feedback, oc_store *store, int64_t run, GError **error)
{
    g_mutex_lock(&feedback->lock);
    g_autoptr(oc_reach) reach = oc_reach_copy(feedback->reach);
    g_mutex_unlock(&feedback->lock);
    /* A scheduler signals every process of a job, so the template may be gone. */
    g_autoptr(GError) failure = NULL;
    if (oc_reach_save(reach, feedback->spec.subject->template, store, run, &failure) ||
        oc_stop_was_signalled())
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

bool oc_feedback_conclude(const oc_feedback *feedback, FILE *out, GError **error)
{
    if (grows_corpus(feedback))
        fprintf(out, "  corpus     %u cases kept; %u read, of which %u ran again\n", feedback->kept,
                feedback->read, feedback->replayed);
    if (!feedback->patch)
        return true;
    if (feedback->is_blind) {
        fputs("  changed    it is not known which lines were reached\n", out);
        return true;
    }
    oc_patch_print(feedback->patch, out);
    return oc_patch_is_reached(feedback->patch, false) ||
           oc_fail(error, OC_ERROR_ENVIRONMENT, "no case reached the patch, so it cannot pass");
}
