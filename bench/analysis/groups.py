"""MOVED"""

from bench.analysis.breakdowns import NO_FAMILY as NO_FAMILY
from bench.analysis.breakdowns import NO_TYPE as NO_TYPE
from bench.analysis.breakdowns import TINY as TINY
from bench.analysis.breakdowns import Means as Means
from bench.analysis.breakdowns import family_labels as family_labels
from bench.analysis.breakdowns import means_by_group as means_by_group
