"""Records what crosses the seam, and plays it back."""
