"""Files that each release of Paddle saved, with its answers, for tests that have no Paddle."""
