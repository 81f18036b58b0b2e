"""MOVED"""

from bench.tables.task import series_table as series_table
