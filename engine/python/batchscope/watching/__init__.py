"""Watches the DataLoaders of an unedited script.

`hooks` and `probes` run in the script and its workers, and append events to files. The rest reads those and needs no
torch. Imports stay inside this folder: the command line loads it under a name of its own, since the script may have
another `batchscope`.
"""
