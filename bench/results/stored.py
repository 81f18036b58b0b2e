from bench.results.schema import Stored

__all__ = ["Stored"]
