"""Any scikit-learn classifier as a model."""
