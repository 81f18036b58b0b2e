"""MOVED"""

from bench.tables.task import inputs_table as inputs_table
