"""From plans to files: papermill, then nbconvert. Only the commands import this."""
