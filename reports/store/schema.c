#include "reports/store/schema.h"

static const char first_tables[] =
    "CREATE TABLE runs (\n"
    "  id INTEGER PRIMARY KEY AUTOINCREMENT,\n"
    "  started TEXT NOT NULL, finished TEXT, state TEXT NOT NULL,\n"
    "  seed INTEGER NOT NULL, options TEXT NOT NULL, settings TEXT NOT NULL,\n"
    "  torch_version TEXT, torch_revision TEXT, python TEXT, host TEXT,\n"
    "  swept_ms INTEGER NOT NULL DEFAULT 0);\n"

    "CREATE TABLE findings (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id TEXT NOT NULL,\n"
    "  op TEXT NOT NULL, lane TEXT NOT NULL, device TEXT NOT NULL,\n"
    "  output INTEGER, exception TEXT,\n"
    "  PRIMARY KEY (run, id)) WITHOUT ROWID;\n"
    "CREATE INDEX findings_by_id ON findings (id);\n"

    "CREATE TABLE samples (\n"
    "  run INTEGER NOT NULL, id TEXT NOT NULL, variant TEXT NOT NULL,\n"
    "  kind TEXT NOT NULL, status TEXT NOT NULL, contract TEXT NOT NULL,\n"
    "  case_text TEXT NOT NULL, expected TEXT NOT NULL, observed TEXT NOT NULL,\n"
    "  dispatcher TEXT, detail TEXT, source TEXT, witness TEXT,\n"
    "  original TEXT, matters TEXT, stage TEXT, stages TEXT, answered_by TEXT,\n"
    "  PRIMARY KEY (run, id, variant),\n"
    "  FOREIGN KEY (run, id) REFERENCES findings ON DELETE CASCADE);\n"

    /* Apart from findings, because cases are counted before their finding is confirmed. */
    "CREATE TABLE hits (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id TEXT NOT NULL,\n"
    "  count INTEGER NOT NULL,\n"
    "  PRIMARY KEY (run, id)) WITHOUT ROWID;\n"

    "CREATE TABLE ops (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, op TEXT NOT NULL,\n"
    "  core INTEGER NOT NULL, cases INTEGER NOT NULL, valid INTEGER NOT NULL,\n"
    "  compared INTEGER NOT NULL, skipped INTEGER NOT NULL, refusal TEXT,\n"
    "  family TEXT, allowed INTEGER NOT NULL, allowed_valid INTEGER NOT NULL,\n"
    "  predicted INTEGER NOT NULL, mispredicted INTEGER NOT NULL,\n"
    "  PRIMARY KEY (run, op));\n"

    "CREATE TABLE baseline (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, position INTEGER NOT NULL,\n"
    "  id TEXT, cells TEXT NOT NULL,\n"
    "  PRIMARY KEY (run, position));\n"

    "CREATE TABLE replays (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id TEXT NOT NULL,\n"
    "  variant TEXT NOT NULL, outcome TEXT NOT NULL, note TEXT,\n"
    "  PRIMARY KEY (run, id, variant)) WITHOUT ROWID;\n"

    "CREATE TABLE devices (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, device TEXT NOT NULL,\n"
    "  name TEXT, uuid TEXT, memory_bytes INTEGER, driver_version TEXT, torch_name TEXT,\n"
    "  problem TEXT,\n"
    "  PRIMARY KEY (run, device));\n"

    "CREATE TABLE recordings (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, device TEXT NOT NULL,\n"
    "  case_text TEXT NOT NULL, calls INTEGER NOT NULL, listed INTEGER NOT NULL,\n"
    "  reply TEXT NOT NULL,\n"
    "  PRIMARY KEY (run, device, case_text, calls));\n"

    /* The key comes first, or SQLite 3.40's integrity_check reports a NULL that is not there. */
    "CREATE TABLE progress (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, track INTEGER NOT NULL,\n"
    "  op TEXT NOT NULL, past INTEGER NOT NULL, start INTEGER NOT NULL,\n"
    "  PRIMARY KEY (run, track, op, past)) WITHOUT ROWID;\n"

    "CREATE TABLE skips (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, op TEXT NOT NULL,\n"
    "  lane TEXT NOT NULL, device TEXT NOT NULL, reason TEXT NOT NULL,\n"
    "  count INTEGER NOT NULL, example TEXT,\n"
    "  PRIMARY KEY (run, op, lane, device, reason));\n";

#define ADD_CLAIM(table)                                                                           \
    "ALTER TABLE " table " ADD claim_check TEXT;\n"                                                \
    "ALTER TABLE " table " ADD claim_expected TEXT;\n"                                             \
    "ALTER TABLE " table " ADD claim_observed TEXT;\n"                                             \
    "ALTER TABLE " table " ADD claim_place TEXT;\n"                                                \
    "ALTER TABLE " table " ADD claim_subject TEXT;\n"                                              \
    "ALTER TABLE " table " ADD claim_role TEXT DEFAULT 'output';\n"                                \
    "ALTER TABLE " table " ADD claim_index INTEGER DEFAULT 0;\n"                                   \
    "ALTER TABLE " table " ADD claim_alternate INTEGER DEFAULT 0;\n"                               \
    "ALTER TABLE " table " ADD claim_respelling TEXT;\n"                                           \
    "ALTER TABLE " table " ADD claim_blames_eager INTEGER DEFAULT 0;\n"                            \
    "ALTER TABLE " table " ADD at_fault TEXT DEFAULT 'unknown';\n"

static const char gate_and_claims[] =
    "CREATE TABLE comparisons (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, op TEXT NOT NULL,\n"
    "  lane TEXT NOT NULL, device TEXT NOT NULL,\n"
    "  tried INTEGER NOT NULL, compared INTEGER NOT NULL, cut_short INTEGER NOT NULL,\n"
    "  digest INTEGER NOT NULL,\n"
    "  PRIMARY KEY (run, op, lane, device)) WITHOUT ROWID;\n"

    "CREATE TABLE failures (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id TEXT NOT NULL,\n"
    "  case_text TEXT NOT NULL, swept INTEGER NOT NULL, unsteady INTEGER NOT NULL,\n"
    "  variant TEXT NOT NULL, kind TEXT NOT NULL, status TEXT NOT NULL, contract TEXT NOT NULL,\n"
    "  expected TEXT NOT NULL, observed TEXT NOT NULL,\n"
    "  dispatcher TEXT, detail TEXT, source TEXT, witness TEXT,\n"
    "  PRIMARY KEY (run, id, case_text, swept));\n"

    ADD_CLAIM("samples") ADD_CLAIM("failures");

static const char triage[] =
    "CREATE TABLE triage (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id TEXT NOT NULL,\n"
    "  impact TEXT NOT NULL, oddity INTEGER NOT NULL, public TEXT, impact_note TEXT,\n"
    "  site TEXT, kernels TEXT, demo TEXT, right_answer TEXT, wrong_answer TEXT, picture TEXT,\n"
    "  PRIMARY KEY (run, id));\n"

    "CREATE TABLE bisections (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, id TEXT NOT NULL,\n"
    "  first_bad TEXT NOT NULL, last_good TEXT NOT NULL,\n"
    "  PRIMARY KEY (run, id));\n";

static const char conformance[] =
    "CREATE TABLE conformance (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
    "  lane TEXT NOT NULL, device TEXT NOT NULL, op TEXT NOT NULL, dtype TEXT NOT NULL,\n"
    "  outcome TEXT NOT NULL, subject TEXT NOT NULL, count INTEGER NOT NULL,\n"
    "  PRIMARY KEY (run, lane, device, op, dtype, outcome, subject)) WITHOUT ROWID;\n";

static const char reach[] =
    "CREATE TABLE reach (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, file TEXT NOT NULL,\n"
    "  line INTEGER NOT NULL, function TEXT NOT NULL, lines INTEGER NOT NULL,\n"
    "  reached TEXT NOT NULL,\n"
    "  PRIMARY KEY (run, file, line, function)) WITHOUT ROWID;\n";

/* Only ever append: users' databases have already been through the steps that are here. */
static const char *const steps[] = {first_tables, gate_and_claims, triage, conformance, reach};
static const oc_schema_fill fills[G_N_ELEMENTS(steps)] = {[1] = oc_derive_old_claims};

const oc_schema oc_store_schema = {steps, G_N_ELEMENTS(steps), fills};
