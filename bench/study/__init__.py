"""Studies of generalisation: the leakage audit, and the sweeps over pseudo-energies."""
