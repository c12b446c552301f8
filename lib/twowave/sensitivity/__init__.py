"""Exploratory questions about a locked result, and the size of a new study."""
