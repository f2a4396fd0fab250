"""How plugins are declared, found, built and checked."""
