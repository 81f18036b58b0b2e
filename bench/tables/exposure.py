"""MOVED"""

from bench.tables.task import exposure_table as exposure_table
