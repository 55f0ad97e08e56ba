"""A run's report as a page."""

from aac_conformance.certify.report.html.run_page import InMatrix, render

__all__ = ["InMatrix", "render"]
