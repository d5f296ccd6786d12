/* One file in commands/ defines each of these. */
#pragma once

#include "harness/cli.h"

extern const oc_command oc_run_command;
extern const oc_command oc_check_command;
extern const oc_command oc_findings_command;
extern const oc_command oc_show_command;
extern const oc_command oc_repro_command;
extern const oc_command oc_reduce_command;
extern const oc_command oc_bisect_command;
extern const oc_command oc_compare_command;
extern const oc_command oc_ops_command;
extern const oc_command oc_report_command;
extern const oc_command oc_merge_command;
extern const oc_command oc_prune_command;
extern const oc_command oc_import_command;
extern const oc_command oc_capture_command;
extern const oc_command oc_devices_command;
