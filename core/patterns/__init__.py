"""Structure within a series: changes, anomalies, motifs and symbols."""
