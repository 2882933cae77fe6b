"""Files in and out: one reader per format, and the study file."""
