"""Append each function of $TRUTH_SOURCE to the file $TRUTH_LOG the first time it runs."""

import os
import sys
import threading
from types import CodeType, FrameType


def start() -> object:
    source, log = os.environ["TRUTH_SOURCE"], os.environ["TRUTH_LOG"]
    seen: dict[int, CodeType] = {}
    descriptor, write = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), os.write

    def importing(frame: FrameType | None) -> bool:
        while frame:
            if frame.f_code.co_name == "<module>" and frame.f_code.co_filename.startswith(source):
                return True
            frame = frame.f_back
        return False

    def trace(frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        # Keyed by identity: code objects from different files can compare equal.
        if id(code) not in seen and code.co_filename.startswith(source) and not importing(frame):
            seen[id(code)] = code
            write(descriptor, f"{code.co_filename}\t{code.co_firstlineno}\n".encode())

    threading.settrace(trace)
    sys.settrace(trace)
    return trace
