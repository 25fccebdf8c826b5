"""From a file or a frame, however it was saved, to the columns of prices in it."""
