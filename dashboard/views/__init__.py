"""Small viewers that read a tab's state."""
