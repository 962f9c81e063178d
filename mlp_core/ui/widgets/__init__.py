"""What every page is built from, whatever it shows: markup, controls, tables and the address."""
