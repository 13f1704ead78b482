"""Users' tables: their columns, the background and mixed rows."""
