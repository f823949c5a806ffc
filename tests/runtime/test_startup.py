import subprocess
import sys

PROGRAM = """
import gc, sys
from tenuto.runtime.startup import quicken_imports

quicken_imports()
assert "matplotlib" not in sys.modules and not gc.get_freeze_count()
import matplotlib
assert gc.isenabled() and gc.get_freeze_count()
"""


def test_a_large_library_is_hidden_from_the_collector_which_then_goes_on():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
