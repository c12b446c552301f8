"""The arithmetic behind the linear forecasts."""
