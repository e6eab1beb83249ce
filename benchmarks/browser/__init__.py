"""A real browser for web benchmarks: one Chromium for a run, a fresh tab for each trial, and the tools that work it."""

from benchmarks.browser.chromium import INSTALL_EXTRA, Tab, fresh_page, launch
from benchmarks.browser.tools import tools

__all__ = ["INSTALL_EXTRA", "Tab", "fresh_page", "launch", "tools"]
