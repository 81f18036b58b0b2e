from bench.study.training_leaks import model_leakage

__all__ = ["model_leakage"]
