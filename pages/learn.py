"""The learn page."""

from components.page import begin, end

workspace = begin("learn")
end("learn")
