"""One loader for each data set, with the making of its labels. Each reads what part is there."""
