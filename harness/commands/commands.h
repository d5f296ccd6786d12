/* One file in commands/ defines each of these. */
#pragma once

#include "harness/cli.h"

extern const oc_command oc_run_command, oc_check_command, oc_findings_command, oc_show_command,
    oc_repro_command, oc_reduce_command, oc_bisect_command, oc_compare_command, oc_ops_command,
    oc_report_command, oc_merge_command, oc_prune_command, oc_import_command, oc_capture_command,
    oc_devices_command, oc_triage_command, oc_learn_command, oc_locate_command;
