"""What an operator watches: health, the status page, logs and metrics."""
