/* The texts of findings that are read again, to tell apart the claims that share a kind. A judge
 * prints with one of these formats, and a reader matches against the same one. Databases keep the
 * texts, so a change of wording must go on matching the old one. */
#pragma once

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>

/* In `expected` or `observed`. */
#define OC_SAYS_SIZE "size %s"
#define OC_SAYS_DTYPE "dtype %s"
#define OC_SAYS_ITEMS "%d item%s"
#define OC_SAYS_TENSOR_OUTPUT "a tensor as output %d"
#define OC_SAYS_NONE_OUTPUT "None as output %d"
#define OC_SAYS_STORAGE_NEEDED "a storage of at least %" PRId64 " elements"
#define OC_SAYS_RECEIVES "%s receives %s"
#define OC_SAYS_GRADIENTS "gradients"
#define OC_SAYS_BROKEN_CONSTRAINT "the %s %s, which does not hold"
#define OC_SAYS_BUFFER "writes within a buffer of %lld bytes"
#define OC_SAYS_OVERRUN "%lld byte%s changed outside it, the nearest at offset %lld"
#define OC_SAYS_ELEMENT "%s at %s"
#define OC_SAYS_SORTED_ELEMENT "%s at place %" PRId64 " once sorted"
#define OC_SAYS_INVARIANT "%s at place %" PRId64 " of %s"
#define OC_SAYS_MAGNITUDE "%s in magnitude at %s"
#define OC_SAYS_OF_INPUT "%s of input %d"
#define OC_SAYS_OF_GRADIENT "%s of gradient %d"
#define OC_SAYS_INPUT_METADATA "input %d ends as %s"
#define OC_SAYS_INPUT_WRITE "input %d is %s"
#define OC_SAYS_SCHEMA_UNCHANGED "'%s' is unchanged, as the schema says"
#define OC_SAYS_SCHEMA_NEW_STORAGE "new storage, as the schema says"
#define OC_SAYS_ASSERTION "a trace that asserts what a valid call needs"
#define OC_SAYS_SAME_VALUES "the same values"

/* Somewhere in `detail`, like OC_INDUCTORS_OWN in finding.h. */
#define OC_SAYS_ONE_FORMULA "one formula fits eager's sizes there"

/* Whether printing with `format` can give exactly `text`. It knows %s and the integers. */
bool oc_wording_matches(const char *format, const char *text);
/* What the conversion at `position`, from 0, printed. NULL where the text does not match. */
char *oc_wording_read(const char *format, const char *text, int position);
/* `detail` may be NULL. */
bool oc_wording_mentions(const char *detail, const char *phrase);
