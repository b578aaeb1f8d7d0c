"""What every layer shares: errors, tables, JSON building blocks and progress."""
