/* Replies of the probe, written with ' for " so that they stay readable in C. */
#pragma once

#include "oracles/protocol/observation.h"

/* Arrays are spelled without their brackets. */
#define TENSOR(dtype, size, stride, offset, bytes)                                                 \
    "['tensor','" dtype "','cpu','strided',[" size "],[" stride "]," #offset "," #bytes "]"
#define F32(size, stride) TENSOR("float32", size, stride, 0, 4096)
#define RETURNS(tree) "{'returned':" tree "}"
#define RAISES(class, message) "{'raised':'" class "','message':'" message "','call':0}"

/* NULL where oc_observation_parse refuses it. */
oc_observation *reply_parse(const char *reply);
