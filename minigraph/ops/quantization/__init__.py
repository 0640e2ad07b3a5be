"""The ops that quantisation-aware training and post-training quantisation leave in a model."""
