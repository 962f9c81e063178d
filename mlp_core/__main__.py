import sys

from mlp_core.cli import main

sys.exit(main())
