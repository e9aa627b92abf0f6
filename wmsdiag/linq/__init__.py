"""Builds and checks the C# expressions that the WMS compiles and runs."""
