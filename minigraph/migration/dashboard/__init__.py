"""From results files to the state of each op, and from that to a table and a page."""
