"""What `wmsdiag check` found, for the console, as a page and as JUnit."""
