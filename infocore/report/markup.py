"""The markup of the report and the page. It is defined lower down, where a study's display needs it too."""

from infocore.markup import Html, tag

__all__ = ["Html", "tag"]
