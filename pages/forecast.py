"""The forecast page."""

from components.page import begin, end

workspace = begin("forecast")
end("forecast")
