"""The nouns of the trade, with their units and signs. Imports no other layer."""
