"""The repository's units, and the support code that is assembled from them."""
