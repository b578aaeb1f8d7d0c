"""Every way of fitting a table, behind one interface."""
