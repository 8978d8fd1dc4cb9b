"""Why a download from Hugging Face failed. Its libraries blame the connection for almost everything."""

import errno
import logging
import os
import re
import ssl
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from traceback import walk_tb
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

from joint_qe.errors import first_line

_AGAIN = "run the command again"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_WRITING = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST)

Causes = Sequence[BaseException]


@contextmanager
def quiet_retries() -> Iterator[None]:
    """The hub logs two lines for each try, which would bury the one that says what to do."""
    loggers = [logging.getLogger(f"huggingface_hub.{name}") for name in ("file_download", "utils._http")]

    def is_no_retry(record: logging.LogRecord) -> bool:
        return not re.search("thrown while requesting|Retrying in|Error while downloading", record.getMessage())

    warnings.filterwarnings("ignore", "Not enough free disk space", module="huggingface_hub")
    for logger in loggers:
        logger.addFilter(is_no_retry)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeFilter(is_no_retry)


def download_fault(error: BaseException, without_network: str = "give the model's folder") -> str | None:
    """The cause and the fix, or None if the error is not a download's."""
    causes: list[BaseException] = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    return _disk_fault(causes) or _proxy_fault(causes) or _refusal(causes) or _network_fault(causes, without_network)


def _disk_fault(causes: Causes) -> str | None:
    from huggingface_hub import constants

    for cause in causes:
        number = cause.errno if isinstance(cause, OSError) and not isinstance(cause, ssl.SSLError) else None
        if found := re.search(r"\(os error (\d+)\)", str(cause)):  # the hub's Rust client gives it only as text
            number = int(found[1])
        path = getattr(cause, "filename", None)
        is_refused = number in _NO_WRITING or (number == errno.ENOENT and not os.path.isdir(constants.HF_HUB_CACHE))
        if number in _NO_ROOM:
            fault, fix = "has no room", "free some space"
        elif is_refused and (path or found):  # a firewall's refusal has the same numbers, but names no file
            fault, fix = "cannot be written", "make it writable"
        else:
            continue
        return (
            f"the cache {constants.HF_HUB_CACHE} {fault} ({os.strerror(number or 0)}{f': {path}' if path else ''}); "
            f"{fix}, or set {'HF_HUB_CACHE' if 'HF_HUB_CACHE' in os.environ else 'HF_HOME'} to another folder"
        )
    return None


def _proxy_fault(causes: Causes) -> str | None:
    """No message quotes the proxy's address, which may hold a password."""
    text, setting = " ".join(map(str, causes)), _proxy_setting()
    if "socksio" in text:
        return f"{_socks_setting()} names a SOCKS proxy, which needs another package; run pip install socksio"
    if "Unknown scheme for proxy" in text:
        return f"the proxy in {_socks_setting()} is of an unknown kind; give one that begins with http:// or socks5://"
    if not setting:
        return None
    refusal = _of_kind(causes, "ProxyError")
    if _status(causes) == 407 or (refusal and str(refusal).startswith("407")):
        return f"the proxy wants a valid login (407); set {setting} to http://USER:PASSWORD@HOST:PORT"
    if refusal:
        return (
            f"the proxy refused ({first_line(refusal):.80}); check {setting}, or ask to have Hugging Face let through"
        )
    if (failure := _of_kind(causes, "ConnectError", "ConnectTimeout")) and not _of_kind(causes, "SSLError"):
        return f"the proxy cannot be reached ({first_line(failure):.80}); correct {setting}, or unset it"
    return None


def _refusal(causes: Causes) -> str | None:
    status = _status(causes)
    if _of_kind(causes, "GatedRepoError"):
        return "the model is gated; accept its terms on Hugging Face, and set HF_TOKEN"
    if status in (401, 404):
        return f"the hub has no such model, or it is private ({status}); check its name, HF_TOKEN and any HF_ENDPOINT"
    if status == 429 or (status or 0) >= 500:
        return f"the hub is busy or down ({status}); wait a while, and {_AGAIN}"
    if status or _of_kind(causes, "FileMetadataError"):
        answer = f"was refused ({status})" if status else "was answered by something other than the hub"
        return f"the request {answer}; check any firewall, proxy, network login page or HF_ENDPOINT"
    return None


def _network_fault(causes: Causes, without_network: str) -> str | None:
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE and _of_kind(causes, "OfflineModeIsEnabled", "LocalEntryNotFoundError"):
        return f"it is not in the cache, and HF_HUB_OFFLINE forbids a download; unset that, or {without_network}"
    if _of_kind(causes, "SSLCertVerificationError"):
        return "the hub's certificate is not trusted; set SSL_CERT_FILE to the certificates of your network's proxy"
    if failure := _of_kind(causes, "ConnectError", "ConnectTimeout"):
        return f"the hub cannot be reached ({first_line(failure):.80}); connect and {_AGAIN}, or {without_network}"
    if _of_kind(causes, "TimeoutException"):
        return f"the download stalled; {_AGAIN}, or allow more seconds with HF_HUB_DOWNLOAD_TIMEOUT"
    is_short = any("Consistency check failed" in str(cause) for cause in causes)
    if is_short or _of_kind(causes, "NetworkError", "RemoteProtocolError", "DecodingError"):
        return f"the download was cut off; {_AGAIN}"
    for cause in causes:  # the Rust client's errors have no class of their own
        if any(frame.f_code.co_name == "xet_get" for frame, _ in walk_tb(cause.__traceback__)):
            return f"the download failed ({first_line(cause):.160}); {_AGAIN}, or set HF_HUB_DISABLE_XET=1"
    return None


def _of_kind(causes: Causes, *names: str) -> BaseException | None:
    """By the name of its class, since the hub's releases use different HTTP packages with the same names."""
    return next((cause for cause in causes if any(kind.__name__ in names for kind in type(cause).__mro__)), None)


def _status(causes: Causes) -> int | None:
    statuses = (getattr(getattr(cause, "response", None), "status_code", None) for cause in causes)
    return next(filter(None, statuses), None)


def _proxy_setting() -> str | None:
    """The variable whose proxy a request to the hub goes through."""
    from huggingface_hub import constants

    scheme, _, rest = constants.ENDPOINT.partition("://")
    if proxy_bypass_environment(rest.partition("/")[0]):
        return None
    return next((_variable(kind) for kind in (scheme, "all") if kind in getproxies()), None)


def _socks_setting() -> str:
    """The client refuses to start with such a proxy, even one that it would not use."""
    return next(
        (_variable(kind) for kind, url in getproxies().items() if kind != "no" and not url.startswith("http")),
        "a variable",
    )


def _variable(kind: str) -> str:
    return f"{kind}_proxy" if f"{kind}_proxy" in os.environ else f"{kind.upper()}_PROXY"
