"""From a message to structured addresses: elements, divisions, name and phone."""
