"""initdb and peer authentication need a passwd entry named postgres, whatever UID the pod was given."""

import os
import pwd

from howdah.paths import RUN


def become_postgres() -> None:
    if pwd.getpwnam("postgres").pw_uid == os.getuid():
        return
    (RUN / "passwd").write_text(f"postgres:x:{os.getuid()}:{os.getgid()}::/tmp:/bin/bash\n")
    os.environ.update(
        LD_PRELOAD="libnss_wrapper.so", NSS_WRAPPER_PASSWD=str(RUN / "passwd"), NSS_WRAPPER_GROUP="/etc/group"
    )
