"""The two IRs, the rules between them, and which of them is active."""
