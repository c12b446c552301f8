"""From a file as people save it to a cohort. Only the declared columns get any further."""
