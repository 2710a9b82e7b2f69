"""Click commands and Rich rendering."""
