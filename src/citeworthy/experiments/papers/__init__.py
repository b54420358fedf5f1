"""The three papers' methods and experiments, built from the product's parts."""
