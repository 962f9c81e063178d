"""How large a table may be. It also has at most MAX_EXAMPLES rows and MAX_IN_SIZE inputs."""

MAX_FILE_MB = 50
MAX_COLUMNS = 1000
MAX_CELLS = 3_000_000
MAX_CATEGORIES = 100  # of one column
MAX_INPUT_NUMBERS = 50_000_000  # rows × inputs, which training holds in memory
LARGEST_NUMBER = 1e30  # a network computes in float32, which ends at 3e38
