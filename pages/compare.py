"""Test models on the series' own past, and say which to use."""

from components.compare.choices import fold_choices, model_choices
from components.compare.evidence import evidence
from components.compare.standings import standings
from components.page import begin, end, guarded

workspace = begin("compare")
fold_choices(workspace)
with guarded():
    comparison = standings(workspace)
    model_choices(comparison)
    evidence(comparison)
end("compare")
