"""More to learn from: mirrored and shaken views, damaged scenes, and pictures with no face."""
