"""The `infocore` command: one file per subcommand."""
