"""Running and remembering work, knowing nothing of what it is."""
