"""Starting Python in a process group of its own, which is killed afterwards."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress


@contextmanager
def python(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    with subprocess.Popen(
        [sys.executable, *arguments], text=True, start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
