"""Check Java and Android code for linkage errors, ask which copy of a class wins, and call methods in a sandbox."""

from clinit._check import Finding, Report, Severity, Unchecked, Use, check
from clinit._command import Error
from clinit._session import JavaError, Session
from clinit._values import Argument, Result
from clinit._which import Copy, Resolution, which

__all__ = [
    "Argument",
    "Copy",
    "Error",
    "Finding",
    "JavaError",
    "Report",
    "Resolution",
    "Result",
    "Session",
    "Severity",
    "Unchecked",
    "Use",
    "check",
    "which",
]
