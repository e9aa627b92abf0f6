"""How each kind of log writes its entries, and which kind a file is."""
