/* The metadata judge: holds the outputs that a lane claims against the real ones. */
#pragma once

#include "oracles/findings/finding.h"
#include "oracles/protocol/observation.h"

/* Appends a finding for each difference, with only its output and its claim set.
 * Both observations have returned. */
void oc_metadata_compare(const oc_observation *real, const oc_observation *claimed,
                         GPtrArray *findings);
void oc_metadata_compare_tensors(const oc_output *real, const oc_output *claimed,
                                 GPtrArray *findings);

/* True as well of two outputs that are no tensors. */
bool oc_metadata_same_size(const oc_output *a, const oc_output *b);
/* False unless both have returned. */
bool oc_metadata_same_sizes(const oc_observation *a, const oc_observation *b);
/* Of two strided layouts of one size: the stride of a dim of size 1 is in no address. */
bool oc_metadata_same_addressing(const oc_layout *a, const oc_layout *b);
/* Removes the findings about strides and offsets. */
void oc_findings_drop_placement(GPtrArray *findings);
/* Those where eager returns the storage of an input, and the lane a copy. */
void oc_findings_drop_lost_aliases(GPtrArray *findings);
