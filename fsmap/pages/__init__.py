"""Works out the address of one page, and reads what the page says about itself."""
