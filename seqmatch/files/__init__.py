"""Text, tables and JSON Lines, in and out."""
