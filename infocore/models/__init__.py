"""Built-in models and the interface that they share. Arrays only."""
