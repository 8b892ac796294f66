"""The many_series page."""

from components.page import begin, end

workspace = begin("many_series")
end("many_series")
