"""A whole analysis in one call, its tables and figures, and its report."""

from ncdialect.analysis import Analysis, analyse
from ncdialect.report.files import write_figures, write_tables
from ncdialect.report.writing import write_report

__all__ = ["Analysis", "analyse", "write_figures", "write_report", "write_tables"]
