"""What is known of each op: from the registry, and from the results of test runs."""
