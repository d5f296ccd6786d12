/* What the families of steps share. A step begins a draft, edits it and submits it. */
#pragma once

#include "cases/reduce/steps.h"

typedef struct {
    oc_step_judge *judge;
    const oc_case *c; /* with every seed spelled out, so that no value depends on a position */
    GPtrArray *tensors, *calls;
    oc_arena *names;
    const char *change;
    oc_voice voice;
    bool has_ended;
} oc_drafting;

/* A copy of the case, or NULL where this change is not to be tried. */
oc_case *oc_draft_begin(oc_drafting *d, oc_voice voice, const char *change, ...)
    G_GNUC_PRINTF(3, 4);
/* Takes over the draft. */
void oc_draft_submit(oc_drafting *d, oc_case *draft);

/* The draft's `index`th value of a kind, as oc_case_collect counts. */
oc_value *oc_draft_value(const oc_case *draft, oc_value_kind kind, guint index);
/* "argument 0", "item 1 of argument 0 of call 2", or the name that a statement gives the value. */
const char *oc_draft_name(oc_drafting *d, const oc_value *value);

oc_tensor *oc_tensor_at(const GPtrArray *tensors, guint index);
/* Overwrites a value where it stands, under its keyword. */
void oc_value_replace(oc_value *value, const oc_value *replacement);
void oc_value_remove_item(oc_value *list, int index);

/* Cuts a tensor to smaller sizes. It keeps its values, the order of its dims, and which of them are
 * expanded or have gaps. */
void oc_tensor_cut(oc_arena *arena, oc_tensor *tensor, const int64_t *size);
/* Keeps the order of the dims, and leaves no gap and no overlap. */
void oc_tensor_make_dense(oc_tensor *tensor);

void oc_steps_flags(oc_drafting *d);
void oc_steps_calls(oc_drafting *d);
void oc_steps_plain_calls(oc_drafting *d);
void oc_steps_arguments(oc_drafting *d);
void oc_steps_sizes(oc_drafting *d);
void oc_steps_dims(oc_drafting *d);
void oc_steps_layouts(oc_drafting *d);
void oc_steps_dtypes(oc_drafting *d);
void oc_steps_scalars(oc_drafting *d);
void oc_steps_data(oc_drafting *d);
