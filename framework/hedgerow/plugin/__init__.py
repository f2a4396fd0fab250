"""How plugins are declared, found and called."""
