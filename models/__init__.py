"""The numerical core: tables and arrays in, frozen results out."""
