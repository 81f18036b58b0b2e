"""Per-RNA counts, and every metric, interval and test that follows from them."""
