"""Running a matcher: scoring, ranking, searching, grouping and explaining."""
