"""The parts of the plain PyTorch export. An export holds only the top-level definitions that its config reaches.

Keep two blank lines between definitions, constants included, and each import on one line.
"""
