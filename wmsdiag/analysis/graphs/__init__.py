"""Builds graphs of dependencies and of material flow, analyses them and exports them."""
