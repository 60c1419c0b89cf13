"""Starting the worker."""

import os
import subprocess
import sys
import threading

from capsmodel.store import paths


def start_worker() -> None:
    """Start a worker that outlives this process and its terminal. It leaves at once if there is one already."""
    with paths.worker_log().open("ab") as log:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "capsmodel.execution.worker"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | paths.environment(),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    threading.Thread(target=worker.wait, daemon=True).start()
