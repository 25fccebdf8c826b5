"""Files, Yahoo and its cache, all through one validation, into prices."""
