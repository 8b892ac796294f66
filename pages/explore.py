"""The explore page."""

from components.page import begin, end

workspace = begin("explore")
end("explore")
