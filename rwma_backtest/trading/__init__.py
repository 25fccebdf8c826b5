"""From calls to money: draws, fills, the ledger and the metrics. No other package does arithmetic on money."""
