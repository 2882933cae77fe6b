"""What a study's analyses found, in words, figures and tables. The page and the report share it."""
