"""Tables and their cells, as people save them."""
