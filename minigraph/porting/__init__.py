"""What a contributor needs to port one op: what it lacks, and drafts of those parts."""
