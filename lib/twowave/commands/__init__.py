"""The command line. Each command loads its libraries only once its guards have passed."""
