"""External programs: a user's command, the classic folding programs, and how either is installed and called."""
