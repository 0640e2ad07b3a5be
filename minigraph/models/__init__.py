"""What the commands do with saved models: feed, run, convert and compare them."""
