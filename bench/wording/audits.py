"""MOVED"""

from bench.analysis.audits import CLOSE as CLOSE
from bench.analysis.audits import audit_summary as audit_summary
