"""Questions about history: what changed, where it entered, and how to get an old release back."""
