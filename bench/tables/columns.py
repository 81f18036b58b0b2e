"""MOVED"""

from bench.tables.table import Cell as Cell
from bench.tables.table import TableRow as TableRow
