import sys

from precedent_client.main import main

sys.exit(main())
