"""What a server tells of its requests: the metrics and the journal."""
