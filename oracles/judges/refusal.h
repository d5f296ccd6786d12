/* Finds out, by running variations, whether eager refuses a case for a reason that a fake tensor
 * need not see. `refusal` is what the request `eager` showed. */
#pragma once

#include "oracles/protocol/request.h"

/* True where other values lift or change the error. */
bool oc_values_are_to_blame(oc_observer *observer, const oc_request *eager,
                            const oc_observation *refusal);

/* True where the same case runs in another dtype: kernels word that refusal in too many ways. */
bool oc_dtype_is_to_blame(oc_observer *observer, const oc_request *eager);
