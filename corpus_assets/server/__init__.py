"""The three processes of `corpus ui`: web server, daemon and code server. All use undocumented parts of Dagster."""
