from bench.results.schema import without_nan

__all__ = ["without_nan"]
