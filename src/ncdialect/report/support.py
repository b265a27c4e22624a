"""Support for the report's tree."""

from ncdialect.analysis import Analysis

assess = Analysis.stability
