"""Results as Plotly figures and DataFrames."""
