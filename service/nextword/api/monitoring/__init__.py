"""What a server tells of its requests: the access log, the metrics and the journal."""
