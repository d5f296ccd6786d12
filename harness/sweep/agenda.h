/* Shares a sweep among tracks, and each track among operators. A track is one flavour of case with
 * the lanes that it is made for. Threads may share an agenda. */
#pragma once

#include "cases/generate/generator.h"
#include "harness/sweep/schedule.h"
#include "harness/sweep/steering.h"
#include "harness/sweep/sweep.h"

typedef struct oc_agenda oc_agenda;

enum { OC_CASES_PER_GRAPH = 8 };

typedef struct {
    int track;
    oc_flavour flavour;
    bool compiles, is_floor;
    int count;
    oc_batch batches[OC_LARGEST_BATCH];    /* at most OC_LARGEST_BATCH cases in all */
    oc_harvest harvests[OC_LARGEST_BATCH]; /* of each batch, once it has run */
} oc_assignment;

/* Hands out the places of the sweep's shard, from about where the ledger `done` ends. */
oc_agenda *oc_agenda_new(const oc_sweep *sweep, const GArray *done);
void oc_agenda_free(oc_agenda *agenda);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_agenda, oc_agenda_free)

/* The cases of the shard, or 0 where there is no end to them. */
int64_t oc_agenda_total(const oc_agenda *agenda);
/* The index of the case at a batch's place. */
int64_t oc_agenda_index(const oc_agenda *agenda, int track, int source, int64_t place);

/* False once all work is handed out. */
bool oc_agenda_take(oc_agenda *agenda, oc_assignment *assignment);
void oc_agenda_charge(oc_agenda *agenda, const oc_assignment *assignment, int64_t elapsed_us);
void oc_agenda_retire(oc_agenda *agenda, int source);
