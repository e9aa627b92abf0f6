"""The WMS as seen over HTTP: its wire contract, a client and cached catalogues."""
