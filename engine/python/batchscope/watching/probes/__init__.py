"""What runs inside the script and its workers. It reads their state, and changes none of it."""
