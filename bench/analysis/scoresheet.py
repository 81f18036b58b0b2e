"""MOVED"""

from bench.analysis.board import spread_of as spread_of
