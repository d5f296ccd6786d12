/* A run as one HTML file that loads nothing else. The run's text is in a block of JSON, which the
 * scripts in page/ draw; a content security policy lets no other script or style act. */
#pragma once

#include "reports/formats/digest.h"

/* `page_folder` is where page/ was installed. */
GString *oc_html_report(const oc_digest *digest, const char *page_folder, GError **error);
/* Whether `text` has the start and the end of a page. */
bool oc_html_is_report(const char *text);

/* What the page's scripts know as `report`. */
json_t *oc_html_data(const oc_digest *digest);
