"""Where each set is published, and how it gets into the data folder."""
