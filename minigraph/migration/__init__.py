"""The state of the migration: results, what each port lacks, drafts of it, and the dashboard."""
