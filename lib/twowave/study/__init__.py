"""What belongs to the one published study, apart from what any cohort uses."""
