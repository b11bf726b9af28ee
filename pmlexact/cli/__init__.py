"""The command line, its file readers and its rendering."""
