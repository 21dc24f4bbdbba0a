"""Starts the self-contained program, after making its environment like that of an installed Python."""

import gc
import os
import sys

# Debian, Red Hat, SUSE and macOS keep their trusted certificates in these files, in that order.
_SYSTEM_CERTIFICATES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


def restore_library_path() -> None:
    """Undo PyInstaller's change to LD_LIBRARY_PATH, so that git does not load this program's libraries."""
    # This makes each worker process set up its own library path.
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        original = os.environ.pop("LD_LIBRARY_PATH_ORIG", None)
        if original:
            os.environ["LD_LIBRARY_PATH"] = original


def find_certificates() -> None:
    """Tell OpenSSL where the trusted certificates are, or it would look where they were on the build machine."""
    user_has_chosen = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    if sys.platform == "win32" or user_has_chosen:
        return
    for path in _SYSTEM_CERTIFICATES:
        if os.path.isfile(path):
            os.environ["SSL_CERT_FILE"] = path
            return
    # A slim container has no certificates, so the program brings its own.
    os.environ["SSL_CERT_FILE"] = os.path.join(os.path.dirname(__file__), "certifi", "cacert.pem")


if __name__ == "__main__":
    gc.set_threshold(50_000)  # Collecting garbage less often makes the imports and the scan faster.
    restore_library_path()
    find_certificates()

    from fsmap.scan import pool

    if sys.argv[1:] == [pool.WORKER_ARGUMENT]:
        pool.serve()
    else:
        from fsmap.commands.app import main

        main()
