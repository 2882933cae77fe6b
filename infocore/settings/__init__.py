"""The settings of each analysis, shared by Python, the command line, the study file and the page."""
