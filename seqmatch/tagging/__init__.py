"""Running a tagger: decoding, spans and tokens. Knows nothing about addresses."""
