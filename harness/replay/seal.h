/* Tells the runs that this user wrote from all others. A downloaded file belongs to the user too,
 * and can claim any host, so a run carries a keyed digest of all that a replay would restore. The
 * key is a private file in the user's state folder. */
#pragma once

#include "reports/store/store.h"

/* Makes the key if there is none. Only for a run whose settings came from the command line. */
bool oc_seal_run(oc_run *run, GError **error);
bool oc_run_is_own(const oc_run *run);
