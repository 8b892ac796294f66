"""The features page."""

from components.page import begin, end

workspace = begin("features")
end("features")
