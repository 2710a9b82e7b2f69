"""Training messages for the span tagger, models/address."""
