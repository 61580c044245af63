"""Two published models and their studies: a network for daily settlement, and BP-SVM for buildings."""
