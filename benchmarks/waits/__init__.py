"""How long people wait with their own data: through Python, the command line and the page.

    python -m benchmarks.waits [SUBJECT ...] [--way python|command|page] [--size small|large]

Each subject goes from a file to its answers and exports, with no settings. A large input is ten
times a usual one, or at the limit. All are made up from a seed, and no recipe was tuned on them.
A time is on the clock and, in brackets, on the processor, which a busy machine hardly changes:

- Python: the call, in a process that has made one before.
- The command: its whole process. Windows does not tell that processor time.
- The page: until Chromium shows the result, and the processor time of the server and its workers.
"""
