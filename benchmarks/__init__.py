"""Each benchmark measures wmsdiag beside its yardstick, in one run. `make bench` runs them; the tests never do."""
