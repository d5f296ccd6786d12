/* What one run of a case showed. It holds no opinion. */
#pragma once

#include "cases/model/case.h"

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
    int storage;          /* equal for tensors that share one; below inputs.count for an input's */
    const uint8_t *bytes; /* the whole storage, or NULL where values were not sent */
    bool is_conj, is_neg;
    const char *number; /* of a bool, int or float from a real run, as Python prints it */
} oc_output;

typedef struct {
    int count;
    oc_output *items;
} oc_output_list;

/* The fields of a tensor in a reply, after the word "tensor". */
enum {
    OC_TENSOR_DTYPE = 1,
    OC_TENSOR_DEVICE,
    OC_TENSOR_FORMAT,
    OC_TENSOR_SIZE,
    OC_TENSOR_STRIDE,
    OC_TENSOR_OFFSET,
    OC_TENSOR_STORAGE_BYTES,
    OC_TENSOR_STORAGE,
    OC_TENSOR_FIRST_BYTE,
    OC_TENSOR_CONJ,
    OC_TENSOR_NEG,
};

typedef enum { OC_ROLE_OUTPUT, OC_ROLE_INPUT, OC_ROLE_GRADIENT } oc_role;

enum { OC_OUTSIDE_CALLS = -1 };

typedef struct {
    oc_arena *arena;
    oc_outcome outcome;

    const char *structure; /* such as "(tensor@cpu, [int, int])" */
    int output_count;
    oc_output *outputs;
    oc_output_list before, inputs;          /* the inputs before and after the run */
    oc_output_list gradients;               /* of the `grad` inputs */
    oc_output_list received;                /* by the watched operator */
    oc_output_list held_before, held_after; /* the first result, around a later call */
    json_t *reply;
    GBytes *raw;
    GPtrArray *storages; /* a GBytes for each, once they have been taken out of `raw` */

    const char *exception; /* the class that was raised */
    const char *message;   /* its message, or how the worker ended */
    const char *source;    /* optional: the Python line that raised */
    int call;              /* which call raised, or OC_OUTSIDE_CALLS */
    const char *stderr_tail;
} oc_observation;

/* An observation with no outputs. */
oc_observation *oc_observation_new(oc_outcome outcome, const char *message);
/* NULL for a reply that is not one. `raw` is optional. A symbolic trace has returned, with no
 * outputs. */
oc_observation *oc_observation_parse(const json_t *reply, GBytes *raw);
void oc_observation_free(oc_observation *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_observation, oc_observation_free)

/* Lets go of a large reply's bytes, and keeps of each storage a copy that one of the values of
 * `others` has, or else a new one. Most runs of a case have the same inputs and results. */
void oc_observation_share_storages(oc_observation *observation, GHashTable *others);

oc_output_list oc_observation_list(const oc_observation *observation, oc_role role);
/* A field of the reply that only some lanes send, or NULL. */
const json_t *oc_observation_fact(const oc_observation *observation, const char *name);

/* A crash or a hang. */
bool oc_observation_is_death(const oc_observation *observation);

/* One line: the outputs as the notation spells tensors, or the error. */
char *oc_observation_print(const oc_observation *observation);
char *oc_output_print(const oc_output *output);
