"""What both IRs are made of. Nothing here knows what any op means."""
