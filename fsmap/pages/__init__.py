"""One page: its address, and what it says about itself."""
