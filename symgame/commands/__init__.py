"""One module for each subcommand. `cli` imports only the one that is run."""
