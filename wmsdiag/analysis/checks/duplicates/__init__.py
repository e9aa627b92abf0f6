"""The check for repeats in a field that is otherwise unique."""
