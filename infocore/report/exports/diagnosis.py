"""Exports of where a change starts, when a link acts, and what rests on choices."""

from infocore.report.exports.base import Export

EXPORTS: tuple[Export, ...] = ()
