"""Records a backend's traffic into cassettes, and plays it back."""
