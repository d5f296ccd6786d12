/* Finds out whether eager refuses a case for its values, which no fake tensor could see. */
#pragma once

#include "oracles/request.h"

/* `refusal` is what `eager` showed. True where other values lift or change the error. */
bool oc_values_are_to_blame(oc_observer *observer, const oc_request *eager,
                            const oc_observation *refusal);
