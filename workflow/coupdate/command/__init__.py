"""The subcommands of `coupdate` that work on a whole study."""
