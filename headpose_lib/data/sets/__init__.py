"""One small loader for each published data set. Each reads whatever part of its set is there."""
