"""What was decided, and whether it has changed: plans, locks and guards."""
