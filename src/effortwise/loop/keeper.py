"""Runs one command and ends all its processes when it exits, or when our standard input closes.

A script, in a process of its own: so it can adopt the command's orphans, and outlives a killed effortwise.
It imports little, because it starts once for each check.
"""

import _thread
import ctypes
import os
import sys

if sys.platform == "win32":
    import subprocess

    def keep(command: list[str]) -> int:
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags say: kill everything when this process ends.
        limits = (ctypes.c_uint32 * (36 if sys.maxsize > 1 << 32 else 28))(0, 0, 0, 0, 0x2000)
        limited = kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        if not (limited and kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))):
            raise ctypes.WinError(ctypes.get_last_error())
        shell = subprocess.Popen(command[0], shell=True, stdin=subprocess.DEVNULL)
        _thread.start_new_thread(lambda: (os.read(0, 1), shell.kill()), ())
        return shell.wait()

else:
    SIGKILL, SIGPIPE, SIGXFSZ = 9, 13, 25
    PR_SET_CHILD_SUBREAPER = 36

    def keep(command: list[str]) -> int:
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        shell = os.posix_spawn(
            command[0],
            command,
            os.environ,
            file_actions=[(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)],
            setpgroup=0,
            setsigdef=(SIGPIPE, SIGXFSZ),  # Python ignores these, and its children would too
        )
        _thread.start_new_thread(lambda: (os.read(0, 1), kill(-shell)), ())
        while (ended := os.wait())[0] != shell:
            pass
        kill(-shell)
        while orphans := [child for child in children() if kill(child)]:
            for orphan in orphans:
                os.waitpid(orphan, 0)
        code = os.waitstatus_to_exitcode(ended[1])
        return code if code >= 0 else 128 - code

    def kill(process: int) -> bool:
        try:
            os.kill(process, SIGKILL)
        except OSError:
            return False
        return True

    def children() -> list[int]:
        try:
            with open(f"/proc/self/task/{os.getpid()}/children") as listing:
                return [int(child) for child in listing.read().split()]
        except OSError:  # not Linux
            return []


if __name__ == "__main__":
    os._exit(keep(sys.argv[1:]))
