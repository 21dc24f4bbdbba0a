"""A page's date. Dates are W3C strings in UTC throughout, so that text order is time order."""
