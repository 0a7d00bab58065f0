"""`recognize optimize`: a patch of only those rewrites that make the whole program faster."""
