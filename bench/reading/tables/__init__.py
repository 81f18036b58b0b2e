"""Tables: each format is read into rows, and their columns are told apart in one way for all."""
