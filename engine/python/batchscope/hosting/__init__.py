"""Runs the user's own Dataset or DataLoader for the engine, in a child process of their Python."""
