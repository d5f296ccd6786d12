/* Tells the errors that mean "this cannot run here" from those that answer the case. */
#pragma once

#include "oracles/lanes/target.h"
#include "oracles/protocol/observation.h"

#define OC_NO_KERNEL_FOR_DTYPE "no kernel for the dtype"
#define OC_NO_DERIVATIVE "PyTorch does not implement the derivative"
#define OC_NOT_IN_RELEASE "not in this release"
#define OC_NEEDS_DATA "the output depends on data"

/* The reason to skip a lane that raised, or NULL where the error is its answer. */
const char *oc_skip_reason(const oc_lane *lane, const oc_observation *raised);

/* Whether a backend or a device says in so many words that it lacks something. */
bool oc_error_says_unsupported(const oc_observation *raised);

/* Whether eager raised because it checks its arguments, and not for lack of a kernel or of memory.
 */
bool oc_is_failed_check(const oc_observation *real);

/* The probe's error for a respelling that does not fit the case. */
#define OC_NOT_APPLICABLE "NotApplicable"

/* Errors that the harness raises in the name of a run that gave no answer of its own. */
#define OC_DEVICE_ASSERTION "DeviceAssertion"
#define OC_DEVICE_RETIRED "DeviceRetired"
#define OC_NOT_RECORDED "NotRecorded"
#define OC_TOO_SLOW "TooSlow"
#define OC_RETIRED_REASON "the device was retired"
oc_observation *oc_skipped_observation(const char *exception, const char *message);

/* Takes an observation of the case and returns it, or a skipped one for a timeout that the size of
 * the inputs can explain. */
oc_observation *oc_skip_if_slow(const oc_case *c, oc_observation *observation);

bool oc_says_out_of_memory(const char *message);
