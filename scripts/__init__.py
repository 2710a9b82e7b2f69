"""Turns public data into the gazetteer and the shipped models' training files."""
