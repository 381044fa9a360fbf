"""The report's sections. Each turns results into a list of blocks."""
