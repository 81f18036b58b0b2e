"""MOVED"""

from bench.analysis.views import LEAGUES as LEAGUES
from bench.analysis.views import comparable as comparable
from bench.analysis.views import league as league
