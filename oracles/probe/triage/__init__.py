"""What harness/triage/ asks about a finding. Each runner here has only observe()."""
