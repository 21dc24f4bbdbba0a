"""Where the self-contained program starts. It makes up for what differs from an installed Python."""

import gc
import os
import sys

# Of Debian, Red Hat and SUSE, and then of macOS.
_SYSTEM_CERTIFICATES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def restore_library_path() -> None:
    """PyInstaller points it at the program's own libraries, which git must not load. A worker sets it anew."""
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original


def find_certificates() -> None:
    """OpenSSL would look where they were on the machine that built it. A slim container has none, and gets ours."""
    if sys.platform != "win32" and not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
        own = os.path.join(os.path.dirname(__file__), "certifi", "cacert.pem")
        os.environ["SSL_CERT_FILE"] = next(filter(os.path.isfile, _SYSTEM_CERTIFICATES), own)


if __name__ == "__main__":
    gc.set_threshold(50_000)
    restore_library_path()
    find_certificates()

    from fsmap.scan import pool

    if sys.argv[1:] == [pool.WORKER_ARGUMENT]:
        pool.serve()
    else:
        from fsmap.commands.app import main

        main()
