"""A run's report as a page."""

from aac_conformance.report.html.run_page import InMatrix, render

__all__ = ["InMatrix", "render"]
