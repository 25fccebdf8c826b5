"""Input past these sizes is refused before it can exhaust the machine."""

MAX_FILE_BYTES = 512 * 2**20  # after decompression
MAX_COLUMNS = 50_000
# A sheet may span this many cells, from A1 to its last value, and this many more for each value that it holds.
MAX_SPARE_CELLS = 250_000
MAX_CELLS_PER_VALUE = 50
MAX_BARS = 1_000_000  # of one symbol
MAX_ACCOUNT = 1e15  # in money
MAX_HOLDINGS_ROWS = 100_000
MAX_EXPERTS = 200_000
MAX_VOTES = 3_000_000_000  # bars x experts, a byte each. In a joint run, dates x symbols x strategies
# Of a joint run:
MAX_JOINT_SYMBOLS = 5_000
MAX_JOINT_PRICES = 30_000_000  # dates x symbols
MAX_JOINT_LOSSES = 60_000_000  # dates x experts
