"""Making sense of a table: its columns, its time, its gaps and its breaks."""
