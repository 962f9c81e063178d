"""Where the networks are not to be trusted: unfamiliar inputs, and the Fool it page."""
