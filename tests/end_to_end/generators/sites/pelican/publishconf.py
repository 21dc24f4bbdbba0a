import os
import sys

sys.path.append(os.curdir)
from pelicanconf import *  # noqa: F403

SITEURL = "https://e.test"
DELETE_OUTPUT_DIRECTORY = True
