"""What a run leaves behind: the result, the audit, and how they are written and compared."""
