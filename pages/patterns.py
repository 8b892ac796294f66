"""The patterns page."""

from components.page import begin, end

workspace = begin("patterns")
end("patterns")
