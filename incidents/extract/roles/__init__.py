"""The trained model that gives each sentence its role."""
