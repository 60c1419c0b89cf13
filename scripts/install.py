"""Install the project into the environment that runs this script, without CUDA where there is no NVIDIA GPU."""

import importlib.util
import platform
import shutil
import subprocess
import sys

CPU_TORCH = "torch==2.13.0+cpu"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def pip_install(*arguments: str) -> int:
    return subprocess.call([sys.executable, "-m", "pip", "install", *arguments])


def main() -> int:
    # Only on Linux does the usual torch bring gigabytes of CUDA with it.
    spare_cuda = platform.system() == "Linux" and not shutil.which("nvidia-smi")
    needs_torch = spare_cuda and not importlib.util.find_spec("torch")
    if needs_torch and pip_install(CPU_TORCH) and pip_install("torch", "--index-url", CPU_INDEX):
        return 1
    return pip_install("-r", "requirements.txt")


if __name__ == "__main__":
    sys.exit(main())
