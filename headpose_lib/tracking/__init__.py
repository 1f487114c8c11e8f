"""From the faces of single frames to people over time. Nothing here reads a file or a face."""
