"""Training runs that outlive the page: their store, queue and worker."""
