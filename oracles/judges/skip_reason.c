#include "oracles/judges/skip_reason.h"

#include <string.h>

/* Sets of lanes. A decomposition runs on real tensors, so what skips tracing does not skip it.
 */
typedef enum {
    EAGER = 1,
    FAKING = 2,
    DECOMPOSING = 4,
    COMPILING = 8,
    DERIVING = 16,
    TRACING = FAKING | COMPILING,
    ANY_LANE = EAGER | DECOMPOSING | TRACING | DERIVING,
} scope;

static const char NO_DTYPE[] = OC_NO_KERNEL_FOR_DTYPE;
static const char NO_KERNEL[] = "no kernel for the device";
static const char NO_META[] = "no meta kernel";
static const char NO_MEMORY[] = "out of memory";
static const char NEEDS_DATA[] = OC_NEEDS_DATA;

/* A row matches on its class, on its words in the message, or on both. The first match wins. */
static const struct {
    scope scope;
    const char *exception, *words, *reason;
} skip_reasons[] = {
    {ANY_LANE, "MissingError", NULL, OC_NOT_IN_RELEASE},
    {ANY_LANE, OC_DEVICE_RETIRED, NULL, OC_RETIRED_REASON},
    {ANY_LANE, OC_NOT_RECORDED, NULL, "not in the recording"},
    {ANY_LANE, OC_TOO_SLOW, NULL, "a large case timed out"},
    {EAGER, OC_DEVICE_ASSERTION, NULL, "eager refuses the values"},
    {ANY_LANE, NULL, "error: out of memory", NO_MEMORY},
    {ANY_LANE, NULL, "_ALLOC_FAILED", NO_MEMORY},
    {ANY_LANE, NULL, "RESULT_ERROR_OUT_OF_", NO_MEMORY},
    {ANY_LANE, "MemoryError", NULL, NO_MEMORY},
    {ANY_LANE, "OutOfMemoryError", NULL, NO_MEMORY},
    {ANY_LANE, NULL, "can't allocate memory", NO_MEMORY},
    {ANY_LANE, NULL, "std::bad_alloc", NO_MEMORY},
    {ANY_LANE, NULL, "not linked with support", NO_KERNEL},
    {ANY_LANE, NULL, "not compiled with", NO_KERNEL},
    {ANY_LANE, NULL, "Required aspect fp", NO_DTYPE},
    {ANY_LANE, NULL, "PluggableAllocator does not", "the call needs --guard off"},

    {DERIVING, OC_NOT_APPLICABLE, NULL, "the case has no derivative in float64"},
    {DERIVING, "NotImplementedError", NULL, OC_NO_DERIVATIVE},
    {DERIVING, NULL, "not implemented", OC_NO_DERIVATIVE},
    {DERIVING, NULL, "not differentiable", OC_NO_DERIVATIVE},
    {DERIVING, NULL, "not support", OC_NO_DERIVATIVE},
    {DERIVING, NULL, "n't support", OC_NO_DERIVATIVE},
    {DERIVING, NULL, "no autograd formula", OC_NO_DERIVATIVE},
    {DERIVING, NULL, "autograd.Function", OC_NO_DERIVATIVE},
    {DERIVING, NULL, "once_differentiable", OC_NO_DERIVATIVE},
    {DERIVING, NULL, "modified by an inplace operation", OC_NO_DERIVATIVE},
    {DERIVING, NULL, "doesn't have storage", OC_NO_DERIVATIVE},
    {DERIVING, NULL, "ill-defined", OC_NO_DERIVATIVE},

    {EAGER, NULL, "not implemented for '", NO_DTYPE},
    {EAGER, NULL, "Could not run '", NO_KERNEL},
    {EAGER, "NotImplementedError", NULL, NO_KERNEL},
    {EAGER, NULL, "not implemented", NO_KERNEL},
    {EAGER, NULL, "compiled without", NO_KERNEL},
    {EAGER, NULL, "nsupported dtype", NO_DTYPE},
    {EAGER, NULL, "nsupported data type", NO_DTYPE},
    {EAGER, NULL, "nsupported input type", NO_DTYPE},
    {EAGER, NULL, "precision dtypes not supported", NO_DTYPE},
    {EAGER, NULL, "doesn't support tensors of type", NO_DTYPE},

    {TRACING, "UnsupportedOperatorException", NULL, NO_META},
    {TRACING, NULL, "Meta' backend", NO_META},
    {FAKING, NULL, "Could not run '", NO_META},
    {TRACING, NULL, "no fake impl", NO_META},
    {TRACING, NULL, "no abstract impl", NO_META},
    {TRACING, "DynamicOutputShapeException", NULL, NEEDS_DATA},
    {TRACING, "DataDependentOutputException", NULL, NEEDS_DATA},
    {TRACING, NULL, "Cannot copy out of meta tensor", NEEDS_DATA},
    {TRACING, NULL, "cannot be called on meta tensors", NEEDS_DATA},
    {TRACING, NULL, "meta tensor without output_size", NEEDS_DATA},
    {TRACING, NULL, "'lengths' argument should be a 1D CPU int64 tensor, but got 1D meta",
     NEEDS_DATA},
    {TRACING, NULL, "data is not allocated yet", NEEDS_DATA},
    {TRACING, NULL, "Cannot access data pointer", NEEDS_DATA},
    {TRACING, NULL, "data-dependent", NEEDS_DATA},
    {TRACING, NULL, "data-independent", NEEDS_DATA},
    {TRACING, "GuardOnDataDependentSymNode", NULL, NEEDS_DATA},
    /* Without fullgraph, this is a break of the graph and no error. */
    {COMPILING, "Unsupported", NULL, "Dynamo declines the case"},
    {TRACING, "UnsupportedFakeTensorException", NULL, "fake tensors lack this tensor type"},
};

const char *oc_skip_reason(const oc_lane *lane, const oc_observation *raised)
{
    scope own = oc_lane_compiles(lane)                  ? COMPILING
                : oc_lane_has(lane, OC_LANE_FAKES)      ? FAKING
                : oc_lane_has(lane, OC_LANE_DECOMPOSES) ? DECOMPOSING
                : lane->output == OC_YIELDS_DERIVATIVES ? DERIVING
                                                        : EAGER;
    for (size_t i = 0; i < G_N_ELEMENTS(skip_reasons); i++) {
        if (skip_reasons[i].scope & own &&
            (!skip_reasons[i].exception ||
             g_str_equal(skip_reasons[i].exception, raised->exception)) &&
            (!skip_reasons[i].words || strstr(raised->message, skip_reasons[i].words)))
            return skip_reasons[i].reason;
    }
    return raised->call == OC_OUTSIDE_CALLS ? "the case fails outside its operators" : NULL;
}

bool oc_says_out_of_memory(const char *message)
{
    return g_regex_match_simple("out of (\\w+ )?memory|_ALLOC_FAILED|RESULT_ERROR_OUT_OF_", message,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool oc_error_says_unsupported(const oc_observation *raised)
{
    const char *reason = oc_skip_reason(OC_LANE_EAGER, raised);
    return reason == NO_KERNEL || reason == NO_DTYPE ||
           g_regex_match_simple("\\A.*(un|not (yet |currently )?|n't )(support|implement)",
                                raised->message, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool oc_is_failed_check(const oc_observation *real)
{
    if (real->outcome != OC_RAISED || strstr(real->message, "INTERNAL ASSERT FAILED"))
        return false;
    /* Newer releases raise this class also for what they forbid, and then say what to write. */
    oc_observation worded = *real;
    if (g_str_equal(real->exception, "NotImplementedError") && strstr(real->message, " instead"))
        worded.exception = "RuntimeError";
    return !oc_skip_reason(OC_LANE_EAGER, &worded);
}

oc_observation *oc_skipped_observation(const char *exception, const char *message)
{
    oc_observation *observation = oc_observation_new(OC_RAISED, message);
    observation->exception = exception;
    observation->call = 0;
    return observation;
}

oc_observation *oc_skip_if_slow(const oc_case *c, oc_observation *observation)
{
    /* From here on, honest work that is quadratic in the elements can take seconds. */
    enum { MANY_ELEMENTS = 10000 };
    if (observation->outcome != OC_HUNG)
        return observation;
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        if (oc_layout_numel(&((const oc_value *)tensors->pdata[i])->tensor->layout) < MANY_ELEMENTS)
            continue;
        g_autoptr(oc_observation) hung = observation;
        return oc_skipped_observation(OC_TOO_SLOW, hung->message);
    }
    return observation;
}
