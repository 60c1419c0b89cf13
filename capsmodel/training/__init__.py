"""What a method is, and how one fold of it is fitted."""
