"""Why a connection failed, in plain words."""

import socket
import ssl

# By OpenSSL's X509_V_ERR codes.
_CERTIFICATE_FAULTS = {
    9: "is not valid yet",
    10: "has expired",
    62: "is for another site",
    64: "is for another site",
}


def plain_cause(error: BaseException) -> str:
    """The cause behind a library's error, without the codes of OpenSSL or of the system."""
    chain = [error]
    while behind := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(behind)
    for each in chain:
        if isinstance(each, ssl.SSLCertVerificationError):
            fault = _CERTIFICATE_FAULTS.get(each.verify_code, "is not from a trusted authority")
            return f"its security certificate {fault}"
        if isinstance(each, ssl.SSLError):
            return "it does not take a secure connection at this address"
        if isinstance(each, socket.gaierror):
            return "no such host was found; check the spelling, and that you are online"
        if isinstance(each, TimeoutError):
            return "it did not answer in time"
        if isinstance(each, OSError) and each.strerror:
            return each.strerror.lower()
    return str(error)
