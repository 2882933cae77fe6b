"""A study: runs on one time axis, with what is known of their variables."""

from infocore.study.core import Study
from infocore.study.variables import Variable

__all__ = ["Study", "Variable"]
