"""A forecast as a file to hand over: a table, a picture, a workbook or a page."""
