/* What one run of a case showed. It holds no opinion. */
#pragma once

#include "cases/case.h"

#include <jansson.h>

typedef enum {
    OC_RETURNED,
    OC_RAISED,
    OC_CRASHED,
    OC_HUNG,
    OC_NOT_RUN, /* the run was stopped first, so nothing may be concluded */
} oc_outcome;

/* One leaf of a result. */
typedef struct {
    const char *type; /* "tensor", "int", "None"... */
    int slot;         /* which of the operator's returns it is, or is part of */
    /* Tensors only. */
    const char *dtype; /* as the notation spells it, where it can */
    const char *device;
    const char *format; /* "strided", "sparse_coo"... */
    int element_bytes;  /* 0 for a dtype that the notation lacks */
    oc_layout layout;   /* without strides unless the format is strided */
    int64_t storage_bytes;
} oc_output;

enum { OC_OUTSIDE_CALLS = -1 };

typedef struct {
    oc_arena *arena;
    oc_outcome outcome;

    const char *structure; /* such as "(tensor@cpu, [int, int])" */
    int output_count;
    oc_output *outputs;

    const char *exception; /* the class that was raised */
    const char *message;   /* its message, or how the worker ended */
    const char *source;    /* optional: the Python line that raised */
    int call;              /* which call raised, or OC_OUTSIDE_CALLS */
    const char *stderr_tail;
} oc_observation;

/* An observation with no outputs. */
oc_observation *oc_observation_new(oc_outcome outcome, const char *message);
/* NULL for a reply that is not one. */
oc_observation *oc_observation_parse(const json_t *reply);
void oc_observation_free(oc_observation *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_observation, oc_observation_free)

/* A crash or a hang. */
bool oc_observation_is_death(const oc_observation *observation);

/* One line: the outputs as the notation spells tensors, or the error. */
char *oc_observation_print(const oc_observation *observation);
char *oc_output_print(const oc_output *output);
