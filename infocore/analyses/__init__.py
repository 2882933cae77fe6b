"""One file per question: a study and settings in, a Dataset out."""
