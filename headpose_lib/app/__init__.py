"""Users' own files: detection, `estimate`, training, and the command line."""
