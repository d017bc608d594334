"""Terminal Cuties: segment the pet in coloured ASCII art."""
