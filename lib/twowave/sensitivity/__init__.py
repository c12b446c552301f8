"""Exploratory questions about a locked result, one to a module. None changes a verdict."""
