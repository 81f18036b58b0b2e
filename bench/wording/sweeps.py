"""MOVED"""

from bench.analysis.sweeps import grid_finding as grid_finding
from bench.analysis.sweeps import sample_note as sample_note
