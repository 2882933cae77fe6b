"""Making a run, which is numbers on a regular time axis, out of a table or a labelled dataset."""
