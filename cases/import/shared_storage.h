/* Spells a logged call whose arguments share storages. */
#pragma once

#include "cases/model/case.h"

/* In the case's one call, `base` is only a label that the tensors of one storage have in common.
 * Puts a statement before the call for each storage that several tensors use. */
void oc_name_shared_storages(oc_case *c);
