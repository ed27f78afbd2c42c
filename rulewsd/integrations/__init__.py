"""rulewsd inside spaCy, NLTK and scikit-learn."""
