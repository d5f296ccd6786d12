"""The Python side of opconform: it runs what it is told to and describes what came out."""
