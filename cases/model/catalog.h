/* The operators of the PyTorch under test, read from the probe's description of their schemas. */
#pragma once

#include "cases/base/error.h"
#include "cases/model/case.h"

#include <jansson.h>

typedef enum {
    OC_TYPE_TENSOR,
    OC_TYPE_INT,
    OC_TYPE_FLOAT,
    OC_TYPE_BOOL,
    OC_TYPE_SCALAR,
    OC_TYPE_STRING,
    OC_TYPE_DTYPE,
    OC_TYPE_LAYOUT,
    OC_TYPE_DEVICE,
    OC_TYPE_MEMORY_FORMAT,
    OC_TYPE_OTHER, /* generators, storages, streams, classes: the notation cannot spell them */
} oc_type;

typedef struct {
    const char *name;
    oc_type type; /* of the items, in a list */
    bool is_list, is_optional, has_optional_items;
    bool takes_symbols; /* SymInt, where a plain int would pin a symbol */
    bool is_keyword_only, is_written;
    int length;                    /* the N of int[N], or 0 */
    const char *aliases;           /* the "a" of Tensor(a), or NULL */
    const oc_value *default_value; /* NULL where there is none */
} oc_parameter;

typedef struct {
    const char *name;   /* "aten.add.Tensor" */
    const char *schema; /* as PyTorch prints it */
    int parameter_count, return_count;
    oc_parameter *parameters, *returns;
    const char **tags; /* ends with NULL */
    bool is_composite;
    bool has_lowering;  /* Inductor generates its code; known where its lowerings are imported */
    bool is_decomposed; /* by Inductor, and known in the same way */
} oc_op;

typedef struct oc_catalog oc_catalog;

oc_catalog *oc_catalog_parse(const json_t *described, GError **error);
void oc_catalog_free(oc_catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_catalog, oc_catalog_free)

/* oc_op pointers, sorted by name. */
const GPtrArray *oc_catalog_ops(const oc_catalog *catalog);
const oc_op *oc_catalog_find(const oc_catalog *catalog, const char *name);
/* The names of the operators that differ from `name`, which has a dot, at most after its last. */
GPtrArray *oc_catalog_overloads(const oc_catalog *catalog, const char *name);
/* What to append to a message about an unknown name or glob, such as "; did you mean A?", or "". */
char *oc_catalog_suggest(const oc_catalog *catalog, const char *name);

bool oc_op_has_tag(const oc_op *op, const char *tag);
/* Its result may share the storage of its first argument, which it does not write. */
bool oc_op_is_view(const oc_op *op);
bool oc_op_writes(const oc_op *op);
/* An in-place, out= or _foreach_ form, or the _copy form of a view. */
bool oc_op_is_derived(const oc_op *op);
/* The position of a parameter, or -1. */
int oc_op_find_parameter(const oc_op *op, const char *name);
/* An out= tensor: written, and passed by keyword. */
bool oc_parameter_is_out(const oc_parameter *parameter);
