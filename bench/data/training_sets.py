from bench.data.sources import PUBLIC_TRAINING_SETS


def public_training_sets() -> dict[str, str]:
    return PUBLIC_TRAINING_SETS
