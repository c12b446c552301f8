"""From per-case scores to an interval and a verdict."""
