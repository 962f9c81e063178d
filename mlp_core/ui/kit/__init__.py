"""What every page is built from: markup, charts, choosers and the address."""
