"""The smooth page."""

from components.page import begin, end

workspace = begin("smooth")
end("smooth")
