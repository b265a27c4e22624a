"""A whole analysis in one call, its tables, and its report."""

from ncdialect.analysis import Analysis, analyse
from ncdialect.report.writing import write_report

__all__ = ["Analysis", "analyse", "write_report"]
