/* How data flows through a program, for the HTML report to draw. */
#pragma once

#include <jansson.h>

/* A node for each input and call, as page/picture.js reads them; NULL for a single call. */
json_t *oc_flow_describe(const char *case_text);
