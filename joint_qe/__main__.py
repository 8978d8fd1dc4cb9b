import sys

from joint_qe.cli import main

sys.exit(main())
