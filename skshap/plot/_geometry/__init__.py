"""Positions, colours and labels as plain data, for matplotlib and plotly alike."""
