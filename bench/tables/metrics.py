"""MOVED"""

from bench.tables.task import PSEUDOKNOT_RECALL as PSEUDOKNOT_RECALL
from bench.tables.task import metrics_table as metrics_table
from bench.tables.task import other_metrics as other_metrics
