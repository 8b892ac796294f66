"""Smooth: a calmer line through the data."""

from components.page import begin, end
from components.smooth.workbench import workbench

begin("smooth")
workbench()
end("smooth")
