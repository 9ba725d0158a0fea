"""The side of `batchscope adopt` that holds the user's own objects."""
