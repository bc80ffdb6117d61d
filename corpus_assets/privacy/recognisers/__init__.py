"""What counts as an identifier: for each kind, where to look, a pattern for Presidio, and a judge of each match."""
