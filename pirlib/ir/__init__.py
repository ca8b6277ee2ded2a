"""The program representation: nodes, types, attributes and their text form."""
