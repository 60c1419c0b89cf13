"""PatchyCapsules (Mallea, Meltzer and Bentley, 2019) and its comparator, Patchy CNN."""
