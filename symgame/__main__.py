import sys

from symgame.cli import main

sys.exit(main())
