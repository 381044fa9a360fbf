"""Finding faults in the data from their scores."""
