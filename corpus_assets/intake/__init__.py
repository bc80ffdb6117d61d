"""From the user's files to shards of documents."""
