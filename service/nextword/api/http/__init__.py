"""What every protocol shares: routes, bodies, replies, and serving a generation."""
