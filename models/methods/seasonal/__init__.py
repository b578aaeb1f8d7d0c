"""`auto` on quarters, months, weeks and days. It forecasts what is left when the season has been taken out."""
