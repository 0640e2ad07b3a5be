"""The plan that both IRs lower to, and the scope that it runs in."""
