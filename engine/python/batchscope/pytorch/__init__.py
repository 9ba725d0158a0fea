"""What a plain PyTorch export runs on. It needs no engine, and each module imports only its own libraries."""
