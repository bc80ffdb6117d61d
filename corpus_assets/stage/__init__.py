"""What a stage is: how it is declared, and what its function is handed. Nothing here knows of Dagster."""
