"""What `precedent import` does on the laptop before anything is sent."""
