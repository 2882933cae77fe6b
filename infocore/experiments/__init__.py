"""The experiments of the paper on information and uncertainty, driven by Leaf River's weather."""
