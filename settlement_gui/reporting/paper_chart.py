"""These have moved to `layout`."""

from settlement_gui.reporting.layout.paper_chart import PEN_STYLES
from settlement_gui.reporting.layout.pictures import chart_image

__all__ = ["PEN_STYLES", "chart_image"]
