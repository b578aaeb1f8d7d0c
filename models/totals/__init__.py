"""Adding forecasts up, over series and over time, with intervals that allow for their errors going together."""
