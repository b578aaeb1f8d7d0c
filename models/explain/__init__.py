"""What a fitted model says of its drivers, how sure that is, and what makes up a forecast."""
