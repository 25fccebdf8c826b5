"""Several symbols: in separate accounts, which are added up, or in one joint account."""
