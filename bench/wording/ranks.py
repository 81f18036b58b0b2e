"""MOVED"""

from bench.wording.notes import LEAGUE_HEADINGS
from bench.wording.notes import RANKING as RANKING
from bench.wording.notes import rank_in_words as rank_in_words

LEAGUES = LEAGUE_HEADINGS
