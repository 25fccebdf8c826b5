"""From calls to money: fills, draws, the ledger and the wealth mixture."""
