"""Result in, Plotly figure out. Pages and the report use the same charts."""
