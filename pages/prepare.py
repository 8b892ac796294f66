"""The prepare page."""

from components.page import begin, end

workspace = begin("prepare")
end("prepare")
