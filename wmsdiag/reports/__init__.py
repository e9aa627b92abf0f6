"""Shows the result of a run: on the console, and as HTML, JUnit, JSON and Markdown."""
