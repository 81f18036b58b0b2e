"""The pair_conv probe: the one head through which every representation is scored."""
