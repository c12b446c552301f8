"""What a notebook calls: begin, score, finish."""
