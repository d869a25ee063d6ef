"""Season profiles, forecasts, their backtest and reorder points. Arrays in and out, with a row for each series."""
