"""The `capsmodel` command: one module for each group of subcommands."""
