"""The compare page."""

from components.page import begin, end

workspace = begin("compare")
end("compare")
