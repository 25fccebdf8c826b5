"""Input past these sizes is refused before it can exhaust the machine."""

MAX_FILE_BYTES = 512 * 2**20  # after decompression
MAX_COLUMNS = 50_000
MAX_BARS = 1_000_000  # of one symbol
MAX_EXPERTS = 200_000
MAX_VOTES = 3_000_000_000  # bars x experts, a byte each
