"""MOVED"""

from bench.tables.leaderboard import TIME as TIME
from bench.tables.leaderboard import TYPICAL_LENGTH as TYPICAL_LENGTH
from bench.tables.leaderboard import cost_record as cost_record
