"""A frozen, pretrained network that turns a photo into features, for an MLP to learn from.

`dinov2` is the network, `weights` finds its file, and `cache` keeps a data set's features.
"""
