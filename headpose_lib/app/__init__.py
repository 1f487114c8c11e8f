"""Users' own files: `estimate`, training, and the command line."""
