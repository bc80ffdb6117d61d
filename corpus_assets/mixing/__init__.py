"""From kept text to a release: tokens, quotas, order and packing."""
